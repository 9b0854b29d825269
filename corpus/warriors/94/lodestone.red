;redcode-94
;name Lodestone
;author ferromars
;strategy Scanner, of the "one-shot" kind. It compares pairs of cells until two
;strategy differ. From there it covers the core with SPL, which slows the enemy
;strategy to a crawl, and then with DAT.
;assert CORESIZE % 16 == 0

gap     equ     8
restart equ     last-sight+1

; The A-field picks the bomb, and the B-field is where it falls. When the wipe
; comes round to this cell, the bomb itself sets both for the next lap.
sight   dat     stun, 0
kill    dat     kill-sight, restart
stun    spl     #kill-sight, restart
        spl     #0, 0
wipe    mov     *sight, >sight
        mov     *sight, >sight
        jmp     wipe

move    add.f   stride, look
look    sne     60+gap, 60
        jmp     move
        add.b   look, sight     ; aim a little before the find
        jmp     stun+1
last
stride  dat     2*gap, 2*gap
        end     look
