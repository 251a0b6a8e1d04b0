# SPDX-License-Identifier: GPL-2.0
# awk -v arch=ARCH [-v loaded=1] -f objdump.awk KALLSYMS OBJDUMP ROWS
# Holds kprofx's instructions against "objdump -drwz --no-show-raw-insn". A row has section, vma,
# size, flow, target, data and text, with tabs between. Prints differences, and then counts.
#
# With loaded=1 the rows are of code that the kernel has patched: it replaces an instruction by
# others of the same total size, so only what objdump lists at the same place is compared.

function number(hex, value, i) {
	for (i = 1; i <= length(hex); i++)
		value = value * 16 + index("0123456789abcdef", substr(hex, i, 1)) - 1
	return value
}

# The last eight digits are exact in awk's numbers, and tell all places of one file apart.
function low(hex) {
	sub(/^ *(0x)?/, "", hex)
	return number(length(hex) > 8 ? substr(hex, length(hex) - 7) : hex)
}

function place(name, address) {
	return sprintf("%s %.0f", name, address)
}

function differ(what) {
	if (++wrong <= 20)
		printf "%s %s: %s: kprofx has \"%s\", objdump \"%s\"\n", $1, $2, what, $7, text[key]
}

# On s390, register 0 and an empty mask make a branch go nowhere.
function is_control(line) {
	return line ~ control[arch] && line !~ /^(jg?nop|b[a-z]*r (%r[0-9]+,)?%r0$)/
}

BEGIN {
	FS = "\t"
	control["x86_64"] = "^((cs|ds|bnd|notrack|repz?|data16|rex\\.W) +)*(j[a-z]+|l?call|ljmp|" \
		"[il]?ret[a-z]*|sysret[a-z]*|loop[a-z]*|xbegin|int3|ud[12])( |,|$)"
	control["aarch64"] = "^(bl?|b\\.[a-z]+|[ct]bn?z|(bl?r|e?ret)(a[ab]z?)?|brk|udf)( |$)"
	control["s390x"] = "^(j[a-z]*|b(n?[ehlmopz]|n?l[eh]|n?he)?r?|bras?l?|basr?|" \
		"brctg?|brcth|brx(h|le|hg|lg)|cl?g?[ir]j[a-z]*|mc)( |$)"
	control["riscv64"] = "^(j|jalr?|jr|s?ret|b(eq|ne|lt|ge|gt|le)[uz]?|ebreak|unimp)( |$)"
}

FILENAME == ARGV[1] {
	split($0, word, /[ \t]/)
	# RISC-V has local labels by the hundred thousand.
	if (word[3] !~ /^(\.|\$|L0)/)
		addresses[word[3]] = addresses[word[3]] " " word[1]
	next
}

FILENAME == ARGV[2] && sub(/^Disassembly of section /, "") {
	section = substr($0, 1, length($0) - 1)
	key = ""
}

FILENAME == ARGV[2] && /^ *[0-9a-f]+:\t/ {
	address = low(substr($1, 1, length($1) - 1))
	if (key != "")
		size[key] = address - previous
	before = key
	key = place(section, address)
	previous = address
	line = substr($0, length($1) + 2)
	gsub(/\t/, " ", line)
	text[key] = line
	if (match(line, /R_[A-Z0-9_]+ +[^ ]+/)) {
		split(substr(line, RSTART, RLENGTH), word, / +/)
		sub(/[-+]0x.*/, "", word[2])
		symbol[key] = word[2]
	} else if (text[before] ~ /R_RISCV_CALL/) {
		symbol[key] = symbol[before]
	}
}

FILENAME == ARGV[2] {
	next
}

# The name in a relocation and the kernel's own may be two names of one address.
function same_function(name, wanted, list, i) {
	sub(/@plt$/, "", name)
	if (name == wanted)
		return 1
	for (i = split(addresses[name], list, " "); i; i--)
		if (index(addresses[wanted], list[i]))
			return 1
	return 0
}

# Call sites that the kernel points elsewhere.
function is_retargeted(name) {
	return name ~ /^(__SCT__|__x86_|__fentry__|pv_ops|rep_|copy_user_|clear_(user|page)_|__sw_hweight)/
}

function check_target(operand) {
	if (key in symbol) {
		# A section or a local label stands for whatever lies there.
		if (symbol[key] ~ /^[.*]/ || $7 ~ /\*/ || (loaded && is_retargeted(symbol[key])))
			return
		if (same_function($5, symbol[key]))
			named++
		else
			differ("another target")
	} else if ($4 == "jump" && match($7, /[ ]0x[0-9a-f]+$/) && $5 == "") {
		operand = substr($7, RSTART + 3)
		if (text[key] ~ "[ ,]" operand " <")
			jumps++
		else
			differ("another jump")
	}
}

{
	key = place($1, low($2))
	rows++
	if (loaded && (size[key] != $3 || is_control(text[key]) != ($4 != ""))) {
		patched++
	} else if ($6 == "true" && text[key] ~ /^($|\.|\(bad\))/) {
		# Both take it for data, which they group as they please.
		data++
	} else if (text[key] ~ /^\./ || (astray && size[key] != $3)) {
		# binutils lacks the instruction, and on s390 then loses step for a while.
		theirs++
		astray = 1
		next
	} else if (text[key] == "") {
		differ("no instruction starts here")
	} else if (size[key] && size[key] != $3) {
		differ("another size")
	} else if ($6 == "true") {
		# An instruction that this LLVM lacks, or a literal that looks like one.
		unknown++
	} else if (is_control(text[key]) != ($4 != "")) {
		differ("another flow")
	} else if ($4 == "call" || $4 == "jump") {
		check_target()
	}
	astray = 0
}

END {
	printf "rows %d wrong %d jumps %d named %d patched %d data %d unknown %d theirs %d\n",
		rows, wrong, jumps, named, patched, data, unknown, theirs
}
