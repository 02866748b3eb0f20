import { TextField, type TextFieldProps } from "./TextField";

/** Keeps the text as typed. Python reads the number, and says what is wrong with it. */
export function NumberField(props: TextFieldProps) {
  return <TextField {...props} numeric />;
}
