#!/bin/sh
# Usage: report.sh PTXAS_LOG FATBIN
# Prints what each kernel uses on sm_90, as a Markdown table, and then what its machine code shows. Fails if:
#   - a kernel spills or has a stack frame on any architecture, unless it is a general one (*_any or *_upto256);
#   - a tuned backward scan waits for its prefetch too soon, or a tuned residual kernel for loads one at a time;
#   - the loop that holds a wide scan's product spends over 2.5 instructions on each multiply-add.
set -eu

cuobjdump -sass -arch sm_90 "$2" | awk '
  function tally(kind) { return count[name, kind] + 0 " (" count[name, kind ".128"] + 0 ")" }
  function padded(hex) { return "x" substr("000" hex, length(hex)) }
  FILENAME != "-" && /Compiling entry/ { split($0, quoted, "\047"); name = quoted[2]; sm = quoted[4] }
  FILENAME != "-" && /stack frame/ {
    spilled[name, sm] = $5
    if ($1 + $5 > 0 && name !~ /_(any|upto256)$/) { print name " uses local memory on " sm ":" $0 >"/dev/stderr"; failed = 1 }
  }
  FILENAME != "-" && /Used/ && sm == "sm_90" {
    registers[name] = $5
    shared[name] = $NF == "smem" ? $(NF - 2) : 0
  }
  /Function :/ { name = $3; split("", loaded); latest = "" }
  FILENAME == "-" && match($0, / (LDG|LDS|STG)[. ]/) {
    kind = substr($0, RSTART + 1, 3)
    count[name, kind]++
    if ($0 ~ /\.128/) count[name, kind ".128"]++
  }
  FILENAME == "-" && /;/ {
    here = padded(substr($1, 3, 4))
    positionAt[here] = ++position
    productsAt[here] = products
    if (/ FFMA/) products++
    target = match($0, / BRA 0x[0-9a-f]+/) ? padded(substr($0, RSTART + 7, RLENGTH - 7)) : here
    jumpsBack = target < here
  }
  # The innermost loop with a product ends first.
  FILENAME == "-" && name ~ /^(memory|lstm)_/ && /;/ && jumpsBack && !(name in cost) && products - productsAt[target] >= 64 {
    cost[name] = (position - positionAt[target] + 1) / (products - productsAt[target])
  }
  # A load is lone if it is used before the next one is issued.
  FILENAME == "-" && name ~ /^resblock_.*_16$/ && /;/ {
    lone[name] += latest != "" && $0 ~ latest "[^0-9]"
    if ($0 ~ latest "[^0-9]") latest = ""
    if (match($0, / LDG[.A-Z]*CONSTANT R[0-9]+/)) {
      split(substr($0, RSTART, RLENGTH), words)
      latest = words[2]
    }
  }
  # The lead is the fewest instructions from a load below the barrier to the next use of its register,
  # or to the jump back that ends the step.
  FILENAME == "-" && name ~ /^(memory_backward_(32|64)|lstm_backward_upto(32|64))/ && /;/ {
    for (register in loaded) {
      if (!jumpsBack && $0 !~ register "[^0-9]") continue
      if (!(name in lead) || position - loaded[register] < lead[name]) lead[name] = position - loaded[register]
      delete loaded[register]
    }
    if (/ BAR\./) barred[name] = 1
    if ((name in barred) && match($0, / LDG[.A-Z]* R[0-9]+/)) {
      split(substr($0, RSTART, RLENGTH), words)
      loaded[words[2]] = position
    }
  }
  END {
    print "| Kernel | Registers | Spilled bytes | Shared bytes | Global loads | Global stores | Shared loads |"
    print "|---|--:|--:|--:|--:|--:|--:|"
    fflush()
    for (name in registers) {
      printf "| `%s` | %d | %d | %d | %s | %s | %s |\n", name, registers[name], spilled[name, "sm_90"],
        shared[name], tally("LDG"), tally("STG"), tally("LDS") | "sort"
    }
    close("sort")
    for (name in barred) {
      print name " fetches " lead[name] + 0 " instructions ahead" | "sort"
      if (lead[name] < 100) failed = 1
    }
    close("sort")
    for (name in lone) {
      print name " waits for " lone[name] " loads one at a time" | "sort"
      if (lone[name] > 4) failed = 1
    }
    close("sort")
    for (name in registers) {
      if (name !~ /^(memory|lstm)_.*(64|128|256)$/) continue
      printf "%s spends %.2f instructions on each multiply-add\n", name, cost[name] | "sort"
      if (!(cost[name] > 0 && cost[name] <= 2.5)) failed = 1
    }
    close("sort")
    exit failed || length(registers) == 0
  }' "$1" -
