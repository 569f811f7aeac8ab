library_sources += files(
  'affine.c',
  'balance.c',
  'band.c',
  'chain.c',
  'dense.c',
  'gmres.c',
  'perron.c',
)
