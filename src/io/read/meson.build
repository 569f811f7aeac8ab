library_sources += files(
  'cases.c',
  'cell.c',
  'data.c',
  'layout.c',
  'report.c',
  'rows.c',
  'spectrum.c',
  'steps.c',
  'table.c',
  'transitions.c',
  'values.c',
)
