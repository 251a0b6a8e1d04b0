# SPDX-License-Identifier: GPL-2.0
# Judges the output of "stacks" for the samples of the thread name `label`.
#
# Only the test's own code counts: the kernel, the C library, the vDSO and stubs are left out.
# What remains is right if it matches the regular expression `chain`. It is incomplete if it has a
# marker or an unknown name, and no name that `chain` lacks. Anything else is wrong.
# Passes with `least` samples, none wrong, and `share` percent right. Exits with 1 if one is wrong,
# and with 75 if more samples may yet make it pass.

function own_frames(i, part, frames) {
	for (i = 3; i <= NF; i++) {
		if (split($i, part, "|") == 1) {
			if ($i == "CUT" || in_user)
				frames = frames " " $i
			continue
		}
		# A marker before the first user frame is about the kernel's chain.
		if (!in_user && part[1] == "u")
			frames = ""
		in_user = part[1] == "u"
		if (in_user && part[2] !~ /^(libc\.so|ld-|ld64|\[vdso)/ && part[3] !~ /plt\]?$/)
			frames = frames " " part[3]
	}
	in_user = 0
	return substr(frames, 2)
}

function is_incomplete(frames, i, n, name, doubt) {
	n = split(frames, name, " ")
	for (i = 1; i <= n; i++) {
		if (name[i] ~ /^(CUT|MISSING|\?)$/)
			doubt = 1
		else if (!index(chain, name[i]))
			return 0
	}
	return doubt
}

# The stack cannot be read while its page is faulted in, nor on s390 during a task switch.
# That leaves one frame, or two with a link register.
/ k\|vmlinux\|(finish_task_switch|[_a-z]*(page_fault|el0_da|pgm_check))/ &&
/ k\|[^ ]* u\|[^ ]* (u\|[^ ]* )?CUT$/ {
	next
}

$2 == label && (frames = own_frames()) != "" {
	total += $1
	if (frames ~ "^(" chain ")$") {
		right += $1
		next
	}
	verdict = is_incomplete(frames) ? "incomplete" : "wrong"
	wrong += verdict == "wrong" ? $1 : 0
	gsub(/( k\|[^ ]*)+/, " (kernel)")
	if (shown[verdict]++ < 3)
		print verdict ": " substr($0, 1, 400)
}

END {
	printf "%s: %d samples, %d right, %d wrong; expected %s\n", label, total, right, wrong, chain
	exit wrong ? 1 : total < least || right * 100 < total * share ? 75 : 0
}
