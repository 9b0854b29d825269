; A decoy, for scanners to waste their time on.
decoy_share equ 0 ;vary 20..100:20
filler  for     (ROOM-CURLINE)*decoy_share/100
        spl     #filler, 1
        rof
