library_sources += files(
  'batch_sums.c',
  'blocks.c',
  'candidates.c',
  'mixture.c',
  'model.c',
  'scalar_rate.c',
  'table_rows.c',
  'tilt.c',
)
