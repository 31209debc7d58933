#!/usr/bin/env bats
# Where pd-symbolize finds files, and which it refuses.
load common
load symbolize

teardown() {
	[[ -z ${started:-} ]] || kill "$started"
}

rebuild_with_wrong_names() {
	gcc -O1 -g -Wl,--build-id -DOUTER=wrong "$INLINE" -o "${1:-prog}"
}

# without_id INODE [GENERATION [PID]]: rewrites `in` as if no build-id had been recorded.
without_id() {
	at "file|prog|$PWD/prog|-|${3:-0}|$(stat -c '%Hd|%Ld' prog)|$1|${2:-0}" "$(offset_of prog mark)" >in
}

@test "a missing file leaves its frames unnamed, with the path, the build-id and the cure" {
	build_inline
	id=$(build_id prog)
	rm prog
	has_no_name
	equal "$(notes <in)" "no-binary: $PWD/prog is missing; the recorded build-id is $id; point --search DIR or --symfs ROOT at the file that ran"
}

@test "a rebuilt file is refused, and the original is found under any name" {
	build_inline
	mkdir -p kept/deep
	mv prog kept/deep/anything
	rebuild_with_wrong_names
	has_no_name
	contains "$(notes <in)" "prog is a mismatch: it has build-id $(build_id prog)"
	has_chain --quiet --search nowhere --search kept
	contains "$(pd-symbolize --search nowhere in 2>&1 >/dev/null)" "nowhere is ignored"
}

@test "two builds that ran from one path keep their own names" {
	build_inline
	mv prog first
	rebuild_with_wrong_names
	at_symbol prog mark >>in
	equal "$(stacks --no-inline --search . <in)" $'outer\nwrong'
}

@test "a short build-id matches its zero-padded form" {
	build_inline -Wl,--build-id=md5
	sed -i 's/$/00000000/' in
	has_chain
	mkdir -p "cache/$(id_path prog)"
	mv prog "cache/$(id_path prog)/elf"
	has_chain
}

@test "--symfs roots come first, in order, and a wrong file in one is passed over" {
	build_inline
	mkdir -p "bad$PWD" "good$PWD"
	has_chain --symfs good
	mv prog "good$PWD"
	rebuild_with_wrong_names "bad$PWD/prog"
	has_no_name --symfs bad
	has_chain --symfs bad --symfs good
}

@test "without a build-id, a file with another inode is refused unless the user points to it" {
	build_inline
	without_id "$(stat -c %i prog)"
	has_chain
	without_id $(($(stat -c %i prog) + 1))
	has_no_name
	contains "$(notes <in)" "replaced since; no build-id was recorded"
	has_chain --search .
	has_chain --symfs /
}

@test "without a build-id, a file on another device is refused unless it has the inode" {
	build_inline
	at "file|prog|$PWD/prog|-|0|4000|1|$(stat -c %i prog)" "$(offset_of prog mark)" >in
	has_chain
	at "file|prog|$PWD/prog|-|0|4000|1|$(($(stat -c %i prog) + 1))" "$(offset_of prog mark)" >in
	has_no_name
	contains "$(notes <in)" "$PWD/prog is not the file that ran"
	has_chain --symfs /
}

@test "without a build-id, a reused inode number is told by its generation" {
	build_inline
	generation=$(lsattr -v prog 2>/dev/null | cut -d' ' -f1) || skip "this file system has no generations"
	without_id "$(stat -c %i prog)" "$generation"
	has_chain
	without_id "$(stat -c %i prog)" $((generation ^ 1))
	has_no_name
}

@test "without a build-id, --search prefers the file whose path ends like the recorded one" {
	build_inline
	mkdir -p all/a/lib all/b/bin
	at "file|prog|/gone/bin/prog" "$(offset_of prog mark)" >in
	mv prog all/b/bin
	rebuild_with_wrong_names all/a/lib/prog
	has_chain --search all
}

@test "a debug file is found by build-id and by link, and one from another build is not used" {
	build_inline
	objcopy --only-keep-debug prog prog.debug
	strip prog
	has_no_name
	contains "$(notes <in)" "stripped: "
	has_chain --search .
	objcopy --add-gnu-debuglink=prog.debug prog
	has_chain
	mkdir .debug
	mv prog.debug .debug
	has_chain
	place=root/usr/lib/debug/$(id_path prog).debug
	mkdir -p "${place%/*}"
	mv .debug/prog.debug "$place"
	has_chain --symfs root
	rebuild_with_wrong_names prog.debug
	has_no_name
}

@test "without a build-id, a link is checked by its checksum" {
	build_inline -Wl,--build-id=none
	objcopy --only-keep-debug prog prog.debug
	objcopy --strip-all --add-gnu-debuglink=prog.debug prog
	has_chain
	rebuild_with_wrong_names prog.debug
	has_no_name
}

@test "a debug file is enough by itself, for each linker's layout" {
	need ld.lld mold
	for flags in -fuse-ld=bfd -no-pie -fuse-ld=lld -fuse-ld=mold -Wl,-z,max-page-size=0x200000; do
		build_inline "$flags"
		objcopy --only-keep-debug prog only.debug
		rm prog
		has_chain --search .
	done
}

@test "only regular files are opened" {
	build_inline
	rm prog
	mkfifo prog
	has_no_name --search .
	contains "$(notes <in)" "not a regular file"
	rm prog
	echo text >prog
	contains "$(notes <in)" "not an ELF file"
}

@test "a second run names what the first could not, and withdraws its note" {
	build_inline
	mv prog elsewhere
	pd-symbolize in -o first
	contains "$(notes <first)" no-binary
	pd-symbolize --search . --no-inline first -o second
	equal "$(stacks <second)" outer
	equal "$(notes <second)" ""
	cp second in
	has_chain --search .
}

@test "a live container's file is found through its root" {
	unshare -rm true 2>/dev/null || skip "namespaces are not allowed here"
	build_inline
	mkdir inside
	mkfifo ready
	unshare -rm sh -c 'mount -t tmpfs none inside && mv prog inside; echo >ready; exec sleep 600' 3>&- &
	started=$!
	id=$(build_id "$(read -r <ready && echo "/proc/$started/root$PWD/inside/prog")")
	offset=$(cut -f9 in | cut -d+ -f2)
	at "file|prog|$PWD/inside/prog|$id" "$offset" >in
	has_no_name
	at "file|prog|$PWD/inside/prog|$id|$started" "$offset" >in
	has_chain
}

@test "debuginfod is asked only when DEBUGINFOD_URLS is set, and only about sampled modules" {
	need debuginfod python3
	build_inline
	mkdir served
	objcopy --only-keep-debug prog served/prog.debug
	strip prog -o served/prog
	rm prog
	rebuild_with_wrong_names served/idle
	sed -i "s,\$,;$(module served/idle)," in
	rm served/idle
	gcc -shared -fPIC "$PROGRAMS/symbolize-loopback.c" -o loopback.so
	port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
	LD_PRELOAD=$PWD/loopback.so debuginfod -vvv -p "$port" -d :memory: -c 1 -F served >log 2>&1 3>&- &
	started=$!
	for _ in {1..600}; do
		(($(grep -c 'recorded buildid' log) < 2)) || break
		sleep 0.1
	done
	contains "$(cat log)" "started http server"

	export DEBUGINFOD_CACHE_PATH=$PWD/downloads no_proxy=127.0.0.1
	has_no_name
	lacks "$(cat log)" GET
	export DEBUGINFOD_URLS=http://127.0.0.1:$port
	has_chain
	equal "$(grep -o 'GET /buildid/[0-9a-f]*' log | sort -u)" "GET /buildid/$(build_id served/prog)"
}
