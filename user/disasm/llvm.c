// SPDX-License-Identifier: GPL-2.0
#include "disasm/llvm.h"

#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <llvm-c/Disassembler.h>
#include <stdio.h>

#include "base/cursor.h"

#define VERSION_OLDEST 14
#define VERSION_NEWEST 30

#define RISCV_14 "+m,+a,+f,+d,+c,+v,+zba,+zbb,+zbc,+zbs,+zfh,+zk,+zks"
#define RISCV_15 RISCV_14 ",+zicbom,+zicbop,+zicboz,+zihintpause"
#define RISCV_19                                                                         \
	RISCV_15 ",+h,+svinval,+zabha,+zawrs,+zcb,+zfa,+zicond,+zvbb,+zvbc,+zvfh,+zvkg," \
		 "+zvkned,+zvknhb,+zvksed,+zvksh"

/* LLVM complains of features that it does not know, so the first row that is old enough counts. */
static struct llvm_decoder {
	u16 elf_machine;
	int since_version;
	const char *backend, *triple, *cpu, *features;
	LLVMDisasmContextRef context;
} decoders[] = {
	{ EM_X86_64, 14, "X86", "x86_64-linux-gnu", "", "" },
	{ EM_386, 14, "X86", "i386-linux-gnu", "", "" },
	{ EM_AARCH64, 15, "AArch64", "aarch64-linux-gnu", "", "+all" },
	{ EM_AARCH64, 14, "AArch64", "aarch64-linux-gnu", "",
	  "+v9.3a,+aes,+brbe,+f32mm,+f64mm,+fp16fml,+ls64,+mte,+rand,+rme,+sha3,+sm4,+sme,+sme-f64,"
	  "+sme-i64,+spe,+sve2-aes,+sve2-bitperm,+sve2-sha3,+sve2-sm4,+tme" },
	{ EM_S390, 20, "SystemZ", "s390x-linux-gnu", "arch15", "" },
	{ EM_S390, 14, "SystemZ", "s390x-linux-gnu", "arch14", "" },
	{ EM_RISCV, 19, "RISCV", "riscv64-linux-gnu", "", RISCV_19 },
	{ EM_RISCV, 15, "RISCV", "riscv64-linux-gnu", "", RISCV_15 },
	{ EM_RISCV, 14, "RISCV", "riscv64-linux-gnu", "", RISCV_14 },
};

static struct {
	void *library;
	int version;
	typeof(LLVMDisasmInstruction) *instruction;
} llvm;

#define LLVM_FUNCTION(name) ((typeof(name) *)dlsym(llvm.library, #name))

static struct error *llvm_load(void)
{
	const char *wanted = getenv("KPROFX_LLVM");
	char name[32];

	wanted = wanted && *wanted ? wanted : NULL;
	for (int version = VERSION_NEWEST; !llvm.library && version >= VERSION_OLDEST; version--) {
		if (wanted && strtol(wanted, NULL, 10) != version)
			continue;
		snprintf(name, sizeof(name), "libLLVM-%d.so", version);
		llvm.library = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
		llvm.version = version;
	}
	if (!llvm.library && wanted)
		return error_new(ELIBACC, "cannot load libLLVM-%s.so; %s", wanted,
				 "install it, or unset KPROFX_LLVM");
	if (!llvm.library)
		return error_new(ELIBACC, "disassembly needs libLLVM %d or later; %s",
				 VERSION_OLDEST, "install the package llvm");
	llvm.instruction = LLVM_FUNCTION(LLVMDisasmInstruction);
	return NULL;
}

static struct error *decoder_start(struct llvm_decoder *decoder)
{
	static const char *const parts[] = { "TargetInfo", "TargetMC", "Disassembler" };

	array_for_each(part, parts) {
		AUTO_FREE char *name = xasprintf("LLVMInitialize%s%s", decoder->backend, *part);
		void (*initialize)(void) = dlsym(llvm.library, name);

		if (initialize)
			initialize();
		else
			return error_new(ELIBACC, "libLLVM-%d.so was built without %s; %s",
					 llvm.version, decoder->backend,
					 "set KPROFX_LLVM to the version of one that has it");
	}
	decoder->context = LLVM_FUNCTION(LLVMCreateDisasmCPUFeatures)(
		decoder->triple, decoder->cpu, decoder->features, NULL, 0, NULL, NULL);
	if (!decoder->context)
		return error_new(ELIBACC, "libLLVM-%d.so cannot disassemble %s; %s", llvm.version,
				 decoder->triple, "set KPROFX_LLVM to another version");
	LLVM_FUNCTION(LLVMSetDisasmOptions)(decoder->context, LLVMDisassembler_Option_PrintImmHex);
	return NULL;
}

struct error *llvm_decoder_get(u16 elf_machine, struct llvm_decoder **result)
{
	TRY(llvm_load());
	array_for_each(decoder, decoders) {
		if (decoder->elf_machine != elf_machine || decoder->since_version > llvm.version)
			continue;
		*result = decoder;
		return decoder->context ? NULL : decoder_start(decoder);
	}
	return error_new(ENOTSUP, "kprofx cannot disassemble ELF machine %u; %s", elf_machine,
			 "--details shows the sampled addresses");
}

static void squeeze_spaces(char *text)
{
	char *to = text, *state;

	for (char *word = strtok_r(text, " \t\n", &state); word;
	     word = strtok_r(NULL, " \t\n", &state)) {
		size_t size = strlen(word);

		if (to > text)
			*to++ = ' ';
		memmove(to, word, size);
		to += size;
	}
	*to = '\0';
}

/*
 * LLVM takes "ldtr x0, [x0]", which is arm64's get_user(), for a load with write-back and so for
 * undefined. With another base register it decodes.
 */
static size_t decode_ldtr(struct llvm_decoder *decoder, const u8 *bytes, size_t size,
			  char text[LLVM_TEXT_SIZE])
{
	struct cursor code = cursor_over(bytes, size, false);
	u32 word = cursor_u32(&code), stand_in = htole32(word | 31 << 5);
	char *base, rest[LLVM_TEXT_SIZE / 2];

	if ((word & 0x3f200c00) != 0x38000800 ||
	    !llvm.instruction(decoder->context, (u8 *)&stand_in, 4, 0, text, sizeof(rest)))
		return 0;
	base = strstr(text, "[sp");
	if (!base)
		return 0;
	strcpy(rest, base + strlen("[sp"));
	sprintf(base, "[x%u%s", word >> 5 & 31, rest);
	return sizeof(word);
}

size_t llvm_decode(struct llvm_decoder *decoder, const u8 *bytes, size_t size,
		   char text[LLVM_TEXT_SIZE])
{
	/* It is told no address, so none can end up in the text. */
	size_t taken =
		llvm.instruction(decoder->context, (u8 *)bytes, size, 0, text, LLVM_TEXT_SIZE);

	if (!taken && decoder->elf_machine == EM_AARCH64)
		taken = decode_ldtr(decoder, bytes, size, text);
	if (taken)
		squeeze_spaces(text);
	return taken;
}
