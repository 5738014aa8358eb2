#include "textflag.h"

// func fetch(table unsafe.Pointer, stride, bytes uintptr, mask uint64, keys []uint64)
TEXT ·fetch(SB), NOSPLIT, $0-56
	MOVD table+0(FP), R4
	MOVD stride+8(FP), R5
	MOVD bytes+16(FP), R6
	MOVD mask+24(FP), R7
	MOVD keys_base+32(FP), R0
	MOVD keys_len+40(FP), R1
	SUB  $1, R6

row:
	CBZ   R1, done
	MOVD  (R0), R2
	AND   R7, R2
	MUL   R5, R2
	ADD   R4, R2
	ADD   R6, R2, R3

line:
	PRFM (R2), PLDL1KEEP
	ADD  $64, R2
	CMP  R3, R2
	BLO  line
	PRFM (R3), PLDL1KEEP
	ADD  $8, R0
	SUB  $1, R1
	B    row

done:
	RET
