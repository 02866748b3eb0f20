import type { ComponentProps } from "preact";
import { useContext } from "preact/hooks";
import { InReport } from "../../components/Report";
import { Table } from "../../components/Table";

const MAX_PRINTED_COLUMNS = 5;

/** Paper cannot scroll, so in a report this is several tables that repeat the first column. */
export function WideTable<Row>(props: ComponentProps<typeof Table<Row>>) {
  const [first = false, ...others] = props.columns;
  const tableCount = useContext(InReport) ? Math.ceil(others.length / MAX_PRINTED_COLUMNS) : 1;
  const columnCount = Math.ceil(others.length / tableCount);
  return (
    <>
      {Array.from({ length: tableCount }, (_, index) => (
        <Table
          key={index}
          {...props}
          columns={[first, ...others.slice(index * columnCount, (index + 1) * columnCount)]}
        />
      ))}
    </>
  );
}
