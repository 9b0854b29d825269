; A quickscan. It looks at two cells in each cycle, and bombs around the first that is not empty. Many
; large warriors are found before they have started. Each jump changes a factor on its way, so that
; one or two products give the address. Those products fall on the nineteenths of the core.
qhop    equ     ((CORESIZE+9)/19)
qpair   equ     0 ;vary MAXLENGTH..CORESIZE/19-MAXLENGTH
qlooks  equ     0 ;vary 9..18:3
qstride equ     0 ;vary 4..9
qreach  equ     0 ;vary MAXLENGTH/3..MAXLENGTH
qvolleys equ    0 ;vary 4..14
qspacing equ    0 ;vary 50..100:25
        for     (ROOM-CURLINE-2*qlooks-18)*qspacing/100
        dat     0, 0
        rof
qblank  dat     0, 0
        dat     0, 7
qfactor dat     0, 4
        dat     0, 11
        dat     0, 9
qmore   dat     0, 3
        dat     0, 12
qscan   seq.i   qptr+qhop, qptr+qhop+qpair
        jmp     qfound
        seq.i   qptr+qhop*4, qptr+qhop*4+qpair
        jmp     qonce
        seq.i   qptr+qhop*7, qptr+qhop*7+qpair
        jmp     qonce, {qonce
        seq.i   qptr+qhop*11, qptr+qhop*11+qpair
        jmp     qonce, }qonce
        seq.i   qptr+qhop*3, qptr+qhop*3+qpair
        jmp     qonce, <qfactor
        seq.i   qptr+qhop*5, qptr+qhop*5+qpair
        jmp     qonce, >qfactor
        seq.i   qptr+qhop*6, qptr+qhop*6+qpair
        djn.b   qonce, {qonce
        seq.i   qptr+qhop*12, qptr+qhop*12+qpair
        jmp     qtwice
        seq.i   qptr+qhop*8, qptr+qhop*8+qpair
        jmp     qtwice, <qmore
        for     qlooks > 9
        seq.i   qptr+qhop*16, qptr+qhop*16+qpair
        jmp     qtwice, >qmore
        seq.i   qptr+qhop*36, qptr+qhop*36+qpair
        jmp     qtwice, {qtwice
        seq.i   qptr+qhop*48, qptr+qhop*48+qpair
        jmp     qtwice, }qtwice
        rof
        for     qlooks > 12
        seq.i   qptr+qhop*32, qptr+qhop*32+qpair
        djn.b   qtwice, {qtwice
        seq.i   qptr+qhop*21, qptr+qhop*21+qpair
        jmp     qtwice, {qonce
        seq.i   qptr+qhop*33, qptr+qhop*33+qpair
        jmp     qtwice, }qonce
        rof
        for     qlooks > 15
        seq.i   qptr+qhop*9, qptr+qhop*9+qpair
        jmp     qtwice, <qfactor
        seq.i   qptr+qhop*15, qptr+qhop*15+qpair
        jmp     qtwice, >qfactor
        seq.i   qptr+qhop*18, qptr+qhop*18+qpair
        djn.b   qtwice, {qonce
        rof
        jmp     start
qtwice  mul.b   qmore, qptr
qonce   mul.b   qfactor, qptr
qfound  sne.i   qblank, @qptr
        add.ab  #qpair, qptr
qloop   mov.i   qbomb, @qptr
qptr    mov.i   qbomb, }qhop
        sub.ab  #qstride, qptr
        djn.b   qloop, #qvolleys
        jmp     start
qbomb   dat     {qreach, 1
