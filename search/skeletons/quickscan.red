; Goes after a skeleton, and runs before it. It looks at up to 30 cells in 15 cycles, and bombs
; around the first that is not empty. Most large warriors are found before they have started.
;
; Each jump changes a factor on its way, so that one or two multiplications give the cell's address.
;vary hop=MAXLENGTH..CORESIZE-MAXLENGTH
;vary pair=MAXLENGTH*2/3..CORESIZE/2
;vary stride=3..16
;vary reach=MAXLENGTH/3..MAXLENGTH
;vary volleys=3..16
;vary looks=9..15:3
;vary spacing=50..100:25

        for     (MAXLENGTH-CURLINE-2*looks-18)*spacing/100
        dat     0, 0
        rof

qblank  dat     0, 0
        dat     0, #59
qfactor dat     0, #311
        dat     0, #143
        dat     0, #7
qmore   dat     0, #17
        dat     0, #29

qscan   seq.i   qptr+hop, qptr+hop+pair
        jmp     qfound
        seq.i   qptr+hop*311, qptr+hop*311+pair
        jmp     qonce
        seq.i   qptr+hop*59, qptr+hop*59+pair
        jmp     qonce, {qonce
        seq.i   qptr+hop*143, qptr+hop*143+pair
        jmp     qonce, }qonce
        seq.i   qptr+hop*310, qptr+hop*310+pair
        jmp     qonce, <qfactor
        seq.i   qptr+hop*312, qptr+hop*312+pair
        jmp     qonce, >qfactor
        seq.i   qptr+hop*311-311, qptr+hop*311-311+pair
        jmp     qonce, <qptr
        seq.i   qptr+hop*311+311, qptr+hop*311+311+pair
        jmp     qonce, >qptr
        seq.i   qptr+hop*58, qptr+hop*58+pair
        djn.b   qonce, {qonce
        for     looks > 9
        seq.i   qptr+hop*311*17, qptr+hop*311*17+pair
        jmp     qtwice
        seq.i   qptr+hop*311*7, qptr+hop*311*7+pair
        jmp     qtwice, {qtwice
        seq.i   qptr+hop*311*29, qptr+hop*311*29+pair
        jmp     qtwice, }qtwice
        rof
        for     looks > 12
        seq.i   qptr+hop*311*16, qptr+hop*311*16+pair
        jmp     qtwice, <qmore
        seq.i   qptr+hop*311*18, qptr+hop*311*18+pair
        jmp     qtwice, >qmore
        seq.i   qptr+hop*311*6, qptr+hop*311*6+pair
        djn.b   qtwice, {qtwice
        rof
        jmp     start

qtwice  mul.b   qmore, qptr
qonce   mul.b   qfactor, qptr
qfound  sne.i   qblank, @qptr
        add.ab  #pair, qptr
qloop   mov.i   qbomb, @qptr
qptr    mov.i   qbomb, }hop
        sub.ab  #stride, qptr
        djn.b   qloop, #volleys
        jmp     start
qbomb   dat     {reach, 1
        end     qscan
