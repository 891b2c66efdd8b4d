#!/usr/bin/env bash
# The checks that bare.sh makes on an installed Meniscus. The later stages use what the first leaves in this folder.
set -euxo pipefail

check_page() {
  meniscus label meniscus-demo/frames --no-open >label.log 2>&1 &
  timeout 60 sh -c 'until grep -q http:// label.log; do sleep 0.2; done'
  [[ $(<label.log) =~ http://[^:]+:([0-9]+)(/[^[:space:]]*) ]]
  # A bare root has no curl.
  exec 3<>"/dev/tcp/127.0.0.1/${BASH_REMATCH[1]}"
  printf 'GET %s HTTP/1.0\r\nHost: localhost\r\n\r\n' "${BASH_REMATCH[2]}" >&3
  cat <&3 >page.txt
  grep '^HTTP/1.. 200' page.txt
  grep -i '<title>' page.txt
  kill $!
}

program() {
  meniscus demo
  meniscus doctor
  meniscus study pinch-off --quick
  grep -c '<svg' pinch-off-quick/report.html
  check_page

  cp "$(find meniscus-demo/frames -name '*.png' -print -quit)" frame.png
  meniscus predict meniscus-demo/model.safetensors frame.png >expected.csv
  meniscus export meniscus-demo/frames whole.safetensors --with-encoder
  mv ~/.local/share/meniscus/models carried
}

# With no cache, since features found there would need no encoder.
predicts() { rm -rf ~/.cache/meniscus && meniscus predict "$@" frame.png | cmp - expected.csv; }

offline() {
  predicts meniscus-demo/model.safetensors && exit 1
  predicts whole.safetensors
  predicts meniscus-demo/model.safetensors --encoder carried/facebook/dinov2-small
  MENISCUS_MODELS=$PWD/carried predicts meniscus-demo/model.safetensors
}

library() {
  # shellcheck disable=SC2046
  cc /usr/share/doc/meniscus/examples/ffi/classify.c $(pkg-config --cflags --libs meniscus) -o classify
  ./classify whole.safetensors frame.png | cut -f 2 | cmp - <(tail -n 1 expected.csv | cut -d , -f 2)
}

"$1"
