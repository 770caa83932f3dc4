#!/usr/bin/env bash
# Installs what drives Firefox and WebKit, if it is missing. What cannot be installed fails its tests, which say so.
set -euo pipefail
cd "$(dirname "$0")/../.."

has() { command -v "$1" >/dev/null; }

if has apt-get; then
  wanted=()
  has WebKitWebDriver || wanted+=(webkit2gtk-driver)
  has Xvfb || wanted+=(xvfb)
  # Ubuntu has no firefox-esr. There, as on a Mac, Selenium downloads a Firefox if it finds none.
  has firefox-esr || has firefox || ! grep -qx ID=debian /etc/os-release || wanted+=(firefox-esr)
  if ((${#wanted[@]})); then
    as_root=$([ "$(id -u)" = 0 ] || echo sudo)
    $as_root apt-get update -qq
    $as_root apt-get install -y -qq "${wanted[@]}"
  fi
fi

# Debian has no geckodriver. Selenium downloads it from GitHub, which not every machine can reach.
if ! has geckodriver && [ ! -e .venv/bin/geckodriver ] && has micromamba; then
  micromamba create --quiet --yes --prefix "$PWD/.venv/gecko" --channel conda-forge geckodriver
  ln -sf ../gecko/bin/geckodriver .venv/bin/geckodriver
fi
