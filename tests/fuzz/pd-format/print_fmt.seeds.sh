#!/bin/bash
# print_fmt.seeds.sh DIR: formats with each kind of field and of argument, and raw bytes for them.
set -euo pipefail

field() {
	printf '\tfield:%s;\toffset:%s;\tsize:%s;\tsigned:%s;\n' "$@"
}

number=0
while read -r print; do
	{
		printf 'name: e\nID: 1\nformat:\n'
		field 'int common_pid' 0 4 1 'long n' 4 8 1 'u8 b' 12 1 0 'char c[3]' 13 3 0 \
			'__data_loc char[] s' 16 4 0 '__rel_loc u16[] a' 20 4 0 'u8 v[28]' 24 28 0 \
			'__data_loc char[][2] t' 16 8 0 'const char * p' 12 1 0 'u32 rest[]' 48 0 0
		printf '\nprint fmt: %s\n0x5 : "five"\n' "$print" | sed -n "1,$((number % 8 ? 2 : 3))p"
		printf '\0\1\0\0\0\376\377\377\377\377\377\377\377\5abc\15\0\3\0\2\0\10\0\2\0%032d' 7
	} >"$1/$((++number))"
done <<'LINES'
"(%lx) b=0x%x", REC->n, REC->b
"%d %-5hhu %#08llx %c %.*s %%", REC->ent.pid, REC->b, (u64)REC->n, 'x', REC->b, REC->c
"%ld", (REC->n < 0 && !REC->b || ~1UL >> 2 >= 3) ? -REC->n / REC->b % 3 : (gfp_t)REC->b << 1 | 4 ^ 2
"%s %s %s %s", __get_str(s), __get_str(t[1]), REC->p, REC->b ? "yes" : ((void *)0)
"%s", __print_flags(REC->b & 7, "|", { 1, "A" }, { (1 << BIT), "B" }, { 4, "C" }, { 0, 0 })
"%s", __print_symbolic(__builtin_expect(REC->n, 0), { -2, "ENOENT" }, { 5, "FIVE" }, {})
"%s %s", __print_hex(REC->v, REC->b), __print_hex_str(__get_dynamic_array(s), sizeof(REC->c))
"%s %s", __print_array(REC->rest, __get_rel_dynamic_array_len(a) / sizeof(u32), 4), __print_dynamic_array(a, 2)
"%s %s %*pbl %*phC", __get_cpumask(a), __get_bitmask(a), 40, REC->v, 3, REC->v
"%pI4 %pI6c %pISpc %pMR %pUl %pi4h", &REC->n, REC->v, REC->v, REC->v, REC->v, REC->v
"%p %pS %d %d", (struct page *)base + REC->n, (void *)REC->n, ((s16 *)REC->v)[REC->b], *REC->c
LINES
