library_sources += files('decay.c', 'model.c', 'overshoot.c', 'resonance.c')
subdir('exact')
subdir('transfer')
