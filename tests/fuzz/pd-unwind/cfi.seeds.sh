#!/bin/sh
# Address 8, a CIE, and an FDE with a saved register and the expression of a PLT.
perl -e '
	sub entry { pack("V", length $_[0]) . $_[0] }
	my $cie = entry(pack "VH*", 0, "017a5200017810010b0c070890010000");
	my $rows = "410e108602420f0b770880003f1a3b2a332422100602760000";
	print "\x08", $cie, entry(pack "VVVCH*", length($cie) + 4, 0, 64, 0, $rows), pack "V", 0;
' >"$1/plt"
