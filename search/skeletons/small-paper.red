; The least that copies itself: four processes and four lines, for the smallest hills.
;vary first=1..CORESIZE-1
;vary second=1..CORESIZE-1
;vary trail=1..CORESIZE-1
start   spl     1
        for     MAXLENGTH > 5
        spl     1
        rof
silk    spl     @0, <first
        mov.i   }silk, >silk
        mov.i   {silk, {last
last    djn.f   second, <trail
