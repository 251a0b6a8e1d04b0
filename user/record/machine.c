// SPDX-License-Identifier: GPL-2.0
#include "record/machine.h"

#include <sys/sysinfo.h>
#include <sys/utsname.h>

#include "base/file.h"

/* The first CPU is enough, and asking hundreds of them for their clock is slow. */
#define CPUINFO_MAX (32 << 10)

struct known_id {
	u64 id;
	const char *name;
};

/* Arm and RISC-V give numbers only. Those that are not here are shown as they are. */
static const struct known_id arm_implementers[] = {
	{ 0x41, "Arm" },       { 0x42, "Broadcom" },  { 0x43, "Cavium" }, { 0x46, "Fujitsu" },
	{ 0x48, "HiSilicon" }, { 0x4e, "NVIDIA" },    { 0x50, "APM" },	  { 0x51, "Qualcomm" },
	{ 0x61, "Apple" },     { 0x6d, "Microsoft" }, { 0xc0, "Ampere" }, {}
};

/* By implementer and part. */
static const struct known_id arm_cores[] = { { 0x41d03, "Cortex-A53" },	 { 0x41d05, "Cortex-A55" },
					     { 0x41d07, "Cortex-A57" },	 { 0x41d08, "Cortex-A72" },
					     { 0x41d09, "Cortex-A73" },	 { 0x41d0b, "Cortex-A76" },
					     { 0x41d0c, "Neoverse-N1" }, { 0x41d40, "Neoverse-V1" },
					     { 0x41d41, "Cortex-A78" },	 { 0x41d49, "Neoverse-N2" },
					     { 0x41d4f, "Neoverse-V2" }, {} };

static const struct known_id riscv_vendors[] = {
	{ 0x31e, "Andes" }, { 0x489, "SiFive" }, { 0x5b7, "T-Head" }, {}
};

static const char *id_name(const struct known_id *known, u64 id)
{
	while (known->name && known->id != id)
		known++;
	return known->name;
}

/* The value of the first line "KEY : value", or NULL. */
static const char *cpuinfo_value(const char *cpuinfo, const char *key, struct arena *strings)
{
	for (const char *line = cpuinfo; *line; line = strchrnul(line, '\n'), line += !!*line) {
		const char *value = line + strlen(key);

		if (strncmp(line, key, strlen(key)) != 0)
			continue;
		value += strspn(value, " \t");
		if (*value++ != ':')
			continue;
		value += strspn(value, " \t");
		return *value && *value != '\n' ?
			       arena_memdup(strings, value, strcspn(value, "\n")) :
			       NULL;
	}
	return NULL;
}

void machine_describe_cpu(struct recording *recording, const char *cpuinfo, struct arena *strings)
{
	const char *implementer = cpuinfo_value(cpuinfo, "CPU implementer", strings);
	const char *part = cpuinfo_value(cpuinfo, "CPU part", strings);
	const char *riscv_vendor = cpuinfo_value(cpuinfo, "mvendorid", strings);
	const char *mhz = cpuinfo_value(cpuinfo, "cpu MHz", strings) ?:
				  cpuinfo_value(cpuinfo, "cpu MHz static", strings);
	const char *s390_type = strstr(cpuinfo, "machine = ");

	recording->cpu_vendor = cpuinfo_value(cpuinfo, "vendor_id", strings);
	recording->cpu_model = cpuinfo_value(cpuinfo, "model name", strings) ?:
				       cpuinfo_value(cpuinfo, "uarch", strings);
	recording->cpu_khz = mhz ? strtod(mhz, NULL) * 1000 + 0.5 : 0;
	if (implementer && part) {
		u64 maker = strtoull(implementer, NULL, 16);

		recording->cpu_vendor = id_name(arm_implementers, maker) ?: implementer;
		recording->cpu_model =
			id_name(arm_cores, maker << 12 | strtoull(part, NULL, 16)) ?: part;
	}
	/* 0 means that the core does not say. */
	if (riscv_vendor && strtoull(riscv_vendor, NULL, 16))
		recording->cpu_vendor =
			id_name(riscv_vendors, strtoull(riscv_vendor, NULL, 16)) ?: riscv_vendor;
	if (s390_type) {
		s390_type += strlen("machine = ");
		recording->cpu_model = arena_memdup(strings, s390_type, strcspn(s390_type, "\n"));
	}
}

void machine_describe(struct recording *recording, struct arena *strings)
{
	AUTO_FREE char *top_khz =
		file_read_line("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq");
	AUTO_FREE char *directory = getcwd(NULL, 0);
	AUTO_BUFFER cpuinfo = {};
	struct utsname system;

	if (!uname(&system)) {
		recording->arch = arena_strdup(strings, system.machine);
		recording->kernel = arena_strdup(strings, system.release);
		recording->kernel_version = arena_strdup(strings, system.version);
		recording->host = arena_strdup(strings, system.nodename);
	}
	recording->directory = directory ? arena_strdup(strings, directory) : NULL;
	recording->cpus = get_nprocs();
	recording->memory_bytes = (u64)get_phys_pages() * getpagesize();
	if (!error_discard(file_read("/proc/cpuinfo", CPUINFO_MAX, &cpuinfo)))
		machine_describe_cpu(recording, (const char *)cpuinfo.at, strings);
	if (top_khz)
		recording->cpu_khz = strtoul(top_khz, NULL, 10);
}
