library_sources += files(
  'ask.c',
  'cases.c',
  'files.c',
  'pose.c',
  'repeats.c',
  'rows.c',
  'session.c',
  'shape.c',
  'survey.c',
)
