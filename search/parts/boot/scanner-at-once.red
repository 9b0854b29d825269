        spl     scan_go, 0
