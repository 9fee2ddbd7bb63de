#!/bin/sh
# Gives a builder that has no CUDA toolkit the one from the package index.
#
#   cuda_home requirement    prints what to install, if anything
#   cuda_home link           makes /usr/local/cuda from it
set -e
if command -v nvcc >/dev/null || [ -x /usr/local/cuda/bin/nvcc ]; then exit 0; fi

# torch depends on this package, which so names its CUDA. Before CUDA 13, the index has no nvcc.
version=$(python3 -c 'from importlib.metadata import version; print(version("cuda-toolkit"))' 2>/dev/null) || version=0
if [ "$1" = requirement ]; then
    [ "${version%%.*}" -lt 13 ] || echo "cuda-toolkit[nvcc,cccl,crt,nvvm]==$version"
    exit 0
fi

packages=$(python3 -c 'import sysconfig; print(sysconfig.get_path("platlib"))')
toolkit=$packages/nvidia/cu${version%%.*}
if [ ! -x "$toolkit/bin/nvcc" ]; then
    echo "There is no nvcc. If this source has CUDA code, set \`builder\` to a devel image of nvidia/cuda."
    exit 0
fi
mkdir -p /usr/local/cuda
cp -RsTf "$toolkit" /usr/local/cuda
cd /usr/local/cuda
ln -sfn lib lib64

# CMake looks for libraries by names that have no version.
for library in lib/lib*.so.*; do
    [ -e "${library%%.so.*}.so" ] || ln -s "${library#lib/}" "${library%%.so.*}.so"
done

# No package has the driver's stub. It must define each function, or the linker would drop it as unused.
mkdir -p lib/stubs
cc -E include/cuda.h | sed -nE 's/^ *CUresult +(cu\w+) *\(.*/void \1(void) {}/p' | sort -u |
    cc -x c -shared -fPIC -Wl,-soname,libcuda.so.1 -o lib/stubs/libcuda.so -
