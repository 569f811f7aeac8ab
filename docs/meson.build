scdoc = find_program('scdoc', required: get_option('man'))
if scdoc.found()
  man_source = custom_target(
    input: 'alphacalc.1.scd.in',
    output: 'alphacalc.1.scd',
    command: executable(
      'man_page',
      'man_page.c',
      c_args: strict_warnings,
      include_directories: public_headers,
      link_with: alphacalc_library,
    ),
    feed: true,
    capture: true,
  )
  custom_target(
    input: man_source,
    output: 'alphacalc.1',
    command: scdoc,
    feed: true,
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1',
  )
endif
