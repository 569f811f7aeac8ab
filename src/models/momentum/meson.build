library_sources += files('decay.c', 'model.c',
  'sampled.c', 'overshoot.c', 'resonance.c')
subdir('exact')
subdir('transfer')
