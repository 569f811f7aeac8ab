library_sources += files('layout.c', 'modes.c', 'quad.c', 'step.c')

# The kernel is compiled once for each instruction set, and one is chosen at run time.
kernels = {'plain': ['-DLANES=2']}
if host_machine.cpu_family() == 'x86_64'
  kernels += {'avx2': ['-DLANES=4', '-mavx2', '-mfma'], 'avx512': ['-DLANES=8', '-mavx512f', '-mfma']}
endif
kernel_source = files('columns.c', 'kernel.c', 'laguerre.c', 'rows.c')
foreach name, flags : kernels
  library_parts += static_library(
    'kernel_' + name,
    kernel_source,
    c_args: [strict_warnings, flags, '-DINSTRUCTION_SET=' + name, '-ffp-contract=fast'],
    include_directories: private_headers,
    gnu_symbol_visibility: 'hidden',
  )
endforeach
library_sources += files('centred.c', 'residual.c', 'cover.c', 'cubature.c', 'sampler.c', 'mc.c', 'wishart.c', 'norm.c')
