# `meson test` runs each target briefly. To go on until it is stopped:
#   CC=clang meson setup build-fuzz -Dfuzz=true -Db_sanitize=address,undefined -Db_lundef=false
#   ninja -C build-fuzz && build-fuzz/tests/fuzz/fuzz_files -dict=tests/fuzz/words.dict
fuzz_targets = {
  'arguments': argument_sources,
  'files': [],
  'json': [],
  'problem': [],
}

foreach name, sources : fuzz_targets
  test(
    'fuzz' / name,
    executable(
      'fuzz_' + name,
      name + '.c',
      sources,
      link_args: '-fsanitize=fuzzer',
      link_with: internals,
      include_directories: [public_headers, private_headers],
      dependencies: library_dependencies,
    ),
    args: [
      '-seed=1',
      '-max_total_time=20',
      '-close_fd_mask=2',
      '-dict=' + meson.current_source_dir() / 'words.dict',
    ],
    suite: 'fuzz',
    timeout: 300,
  )
endforeach
