#include "cmd/pd-decode/samples/registers.h"

#define BIT(number) (1ULL << (number))
#define X86_SP 7
#define X86_PC 8
#define X86_64_REGISTERS 0xff0fffULL /* the kernel refuses four of the segment registers */
#define ARM_PC 15
#define AARCH64_LR 30
#define AARCH64_PC 32
#define AARCH64_VECTOR_GRANULE 46

enum arch arch_from_name(const char *machine)
{
	if (!strcmp(machine, "x86_64") || !strcmp(machine, "amd64"))
		return ARCH_X86_64;
	if (!strcmp(machine, "x86") ||
	    (strlen(machine) == 4 && *machine == 'i' && !strcmp(machine + 2, "86")))
		return ARCH_I386;
	if (!strncmp(machine, "aarch64", 7) || !strcmp(machine, "arm64"))
		return ARCH_AARCH64;
	return strncmp(machine, "arm", 3) ? ARCH_OTHER : ARCH_ARM;
}

enum arch arch_from_mask(uint64_t mask, enum regs_abi abi, bool arm_maps)
{
	uint64_t general = mask & ~BIT(AARCH64_VECTOR_GRANULE);
	if (general == BIT(AARCH64_PC + 1) - 1 || general == BIT(AARCH64_LR))
		return ARCH_AARCH64;
	if (mask == BIT(ARM_PC + 1) - 1 && abi == REGS_ABI_32)
		return arm_maps ? ARCH_ARM : ARCH_I386;
	uint64_t x86_least = BIT(X86_SP) | BIT(X86_PC);
	if ((mask & x86_least) == x86_least && !((uint32_t)mask & ~X86_64_REGISTERS))
		return ARCH_X86_64;
	return ARCH_OTHER;
}

/* The machine's name is that of the recorder's personality, which need not be the thread's. */
static enum arch arch_of_thread(enum arch machine, enum regs_abi abi)
{
	if (machine == ARCH_X86_64 || machine == ARCH_I386)
		return abi == REGS_ABI_32 ? ARCH_I386 : ARCH_X86_64;
	if (machine == ARCH_AARCH64 || machine == ARCH_ARM)
		return abi == REGS_ABI_32 ? ARCH_ARM : ARCH_AARCH64;
	return machine;
}

static size_t index_of(uint64_t mask, unsigned number)
{
	return __builtin_popcountll(mask & (BIT(number) - 1));
}

/* A 64-bit kernel gives a 32-bit thread's pc in the place of its own. */
static uint64_t narrow_to_arm(uint64_t *registers, uint64_t mask)
{
	if (mask & BIT(AARCH64_PC)) {
		registers[index_of(mask, ARM_PC)] = registers[index_of(mask, AARCH64_PC)];
		mask |= BIT(ARM_PC);
	}
	return mask & (BIT(ARM_PC + 1) - 1);
}

void registers_load(struct user_state *user, uint64_t storage[static REGISTERS_MOST],
		    enum arch machine, uint64_t mask, const struct sample_fields *fields)
{
	size_t count = 0;
	for (uint64_t left = mask; left; left &= left - 1, count++)
		storage[count] = word_at(fields->registers, count, fields->big_endian);
	user->arch = arch_of_thread(machine, fields->abi);
	user->register_mask = user->arch == ARCH_ARM ? narrow_to_arm(storage, mask) : mask;
	user->registers = storage;
}
