scdoc = find_program('scdoc', required: get_option('man'))
if scdoc.found()
  custom_target(
    input: 'alphacalc.1.scd',
    output: 'alphacalc.1',
    command: scdoc,
    feed: true,
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1',
  )
endif
