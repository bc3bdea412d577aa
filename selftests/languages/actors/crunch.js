// SPDX-License-Identifier: GPL-2.0-only
let state = 1;

function crunch() {
  for (let i = 0; i < 100000; i++) state = (state * 31 + i) % 1000003;
}

for (const start = Date.now(); Date.now() - start < 4000; ) crunch();
