import type { View } from "../app/router";
import { AnalyseView } from "./analysis/AnalyseView";
import { CompareView } from "./compare/CompareView";
import { FitView } from "./fit/FitView";
import { MethodsView } from "./fit/MethodsView";
import { LibraryView } from "./library/LibraryView";

export const BEAM_VIEWS: View[] = [
  { id: "fit", label: "Fit", Content: FitView },
  { id: "analyse", label: "Analyse", Content: AnalyseView },
  { id: "compare", label: "Compare", Content: CompareView },
  { id: "library", label: "Library", Content: LibraryView },
  { id: "methods", label: "Four methods", Content: MethodsView },
];
