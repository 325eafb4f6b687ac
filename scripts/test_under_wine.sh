#!/usr/bin/env bash
# Runs tests on Windows Python under Wine. It needs wine, micromamba and uv on the PATH.
#
#   scripts/test_under_wine.sh FOLDER [PYTEST ARGUMENTS]
#
# FOLDER holds Windows Python and Wine's files, and is used again by later calls.
# Without arguments for pytest, the tests that are marked `system` and not `slow` run.
set -euo pipefail
mkdir -p "${1:?Name a folder for Windows Python and the files of Wine.}"
folder=$(cd "$1" && pwd)
shift
cd "$(dirname "$0")/.."
python=$folder/python
packages=$python/Lib/site-packages

if [ ! -f "$python/python.exe" ]; then
  micromamba create --quiet --yes --prefix "$python" --platform win-64 -c conda-forge python=3.11
fi
uv pip install --quiet --python-platform x86_64-pc-windows-msvc --python-version 3.11 --target "$packages" \
  -r pyproject.toml pytest pytest-xdist babel hypothesis openpyxl packaging playwright xlwt
echo "Z:$PWD/pipeline" | tr / '\\' >"$packages/lanmu.pth"

export WINEPREFIX=$folder/wine WINEDEBUG=-all LC_ALL=C.UTF-8
WINEPATH=$(echo "Z:$python;Z:$python/Library/bin" | tr / '\\')
export WINEPATH
# numpy aborts without Microsoft's own ucrtbase. The other entries keep Wine from opening dialogs.
export WINEDLLOVERRIDES="mscoree,mshtml=;ucrtbase=n,b;winedbg.exe=d"
# Without bytecode, each process that a test starts would compile numpy and numba again.
unset PYTHONDONTWRITEBYTECODE LANMU_DATA
if [ ! -d "$WINEPREFIX" ]; then
  wineboot --init </dev/null >/dev/null 2>&1
  wine winecfg -v win10 </dev/null >/dev/null 2>&1
fi

if [ $# -eq 0 ]; then
  set -- -q -m "system and not slow"
fi
# Windows Python needs pipes as its standard streams.
wine "$python/python.exe" -m pytest -n 0 -p no:cacheprovider "$@" </dev/null 2>&1 | cat
