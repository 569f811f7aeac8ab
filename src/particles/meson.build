library_sources += files(
  'batch_law.c',
  'gaussian_move.c',
  'guide.c',
  'itinerary.c',
  'population.c',
  'population_rate.c',
  'survey.c',
  'table_move.c',
)
