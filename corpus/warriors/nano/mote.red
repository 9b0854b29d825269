;redcode-nano
;name Mote
;author ferromars
;strategy Imp. It crawls round the whole core, one cell a cycle.
;assert CORESIZE == 80

crawl   mov.i   #0, crawl+1
