#include "textflag.h"

// func fetch(table unsafe.Pointer, stride, bytes uintptr, mask uint64, keys []uint64)
TEXT ·fetch(SB), NOSPLIT, $0-56
	MOVQ table+0(FP), R8
	MOVQ stride+8(FP), R9
	MOVQ bytes+16(FP), R10
	MOVQ mask+24(FP), R11
	MOVQ keys_base+32(FP), SI
	MOVQ keys_len+40(FP), CX
	LEAQ (SI)(CX*8), CX
	JMP  test

row:
	MOVQ  (SI), AX
	ANDQ  R11, AX
	IMULQ R9, AX
	ADDQ  R8, AX
	LEAQ  -1(AX)(R10*1), DX

line:
	PREFETCHT0 (AX)
	ADDQ       $64, AX
	CMPQ       AX, DX
	JB         line
	PREFETCHT0 (DX)
	ADDQ       $8, SI

test:
	CMPQ SI, CX
	JB   row
	RET
