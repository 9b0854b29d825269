; A paper that starts from two places, so that one early hit does not end it.
;vary first=1..CORESIZE-1
;vary second=1..CORESIZE-1
;vary third=1..CORESIZE-1
;vary source=1..CORESIZE-1
;vary target=1..CORESIZE-1
;vary here=MAXLENGTH..CORESIZE-MAXLENGTH
;vary there=MAXLENGTH..CORESIZE-MAXLENGTH
start   spl     1, silk+8
        spl     1, silk+8
        spl     1
        mov.i   <start, {one
one     spl     here
        mov.i   <start+1, {other
other   jmp     there
silk    spl     @0, >first
        mov.i   }silk, >silk
again   spl     @0, >second
        mov.i   }again, >again
        mov.i   #1, <1
        mov.i   }source, }target
        mov.i   {again, {last
last    jmz.a   third, *0
