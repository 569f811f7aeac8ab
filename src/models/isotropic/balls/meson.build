library_sources += files('beta_mean.c', 'enclose.c', 'step_ball.c')
