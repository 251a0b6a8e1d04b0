// SPDX-License-Identifier: GPL-2.0
#include "lib/ktap.h"
#include "record/machine.h"

static void cpus_are_described_or_unknown(void)
{
	static const struct {
		const char *cpuinfo, *vendor, *model;
		u32 khz;
	} cases[] = {
		{ "vendor_id\t: GenuineIntel\nmodel\t\t: 26\nmodel name\t: Core i7\ncpu MHz\t\t: 2596.125\n",
		  "GenuineIntel", "Core i7", 2596125 },
		{ "CPU implementer\t: 0x41\nCPU part\t: 0xd08\n", "Arm", "Cortex-A72", 0 },
		{ "CPU implementer\t: 0x51\nCPU part\t: 0xd08\n", "Qualcomm", "0xd08", 0 },
		{ "vendor_id       : IBM/S390\nprocessor 0: version = 00,  machine = 8561\n\n"
		  "cpu MHz dynamic : 4000\ncpu MHz static  : 5200\n",
		  "IBM/S390", "8561", 5200000 },
		{ "isa\t\t: rv64imac\nuarch\t\t: sifive,u74-mc\nmvendorid\t: 0x489", "SiFive",
		  "sifive,u74-mc", 0 },
		{ "isa\t\t: rv64imac\nmvendorid\t: 0x0\nmodel name\t:\n", NULL, NULL, 0 },
		{ "", NULL, NULL, 0 },
	};

	array_for_each(test, cases) {
		CLEANUP(arena_free) struct arena strings = {};
		struct recording recording = {};

		machine_describe_cpu(&recording, test->cpuinfo, &strings);
		CHECK_STR(recording.cpu_vendor, test->vendor);
		CHECK_STR(recording.cpu_model, test->model);
		CHECK_EQ(recording.cpu_khz, test->khz);
	}
}

int main(void)
{
	return KTAP_RUN(KTAP_TEST(cpus_are_described_or_unknown));
}
