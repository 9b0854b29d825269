;redcode-94
;name Leaf
;author ferromars
;strategy Paper, in the '88 style. One process copies the warrior cell by cell,
;strategy starts the copy, and then does it all again somewhere else.
;assert 1

size    equ     place-count+1
stride  equ     1733

count   mov     #size, count    ; the B-field is the source pointer from here on
copy    mov     <count, <place
        jmn     copy, count
        spl     @place
        add     #stride, place
        jmz     count, count    ; a copy that was damaged stops here
place   dat     #0, #stride
