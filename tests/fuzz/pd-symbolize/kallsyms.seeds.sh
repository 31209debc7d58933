#!/usr/bin/env bash
set -eu
printf '%s\n' 'c0300000 T _text' 'c0300000 t start' 'c0300100 W same' 'c0300200 t same' \
	'c0300300 D data' $'bf000000 t probe\t[m]' >"$1/list"
echo '(anonymous namespace)::A<f(a>b)>::operator< <int>(x) const::<impl T>::g::<u8>.h!(i)' >"$1/name"
