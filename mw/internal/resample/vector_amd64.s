//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// TAPS adds sixteen samples times their weights to the eight sums.
#define TAPS(samples, weights, sums) \
	VPMOVZXBW samples, Y4;     \
	VPMADDWD  weights, Y4, Y4; \
	VPADDD    Y4, sums, sums

// func narrowAVX2(dst, src []byte, starts []int32, weights []int16, stride int)
TEXT ·narrowAVX2(SB), NOSPLIT, $0-104
	MOVQ         dst_base+0(FP), DI
	MOVQ         dst_len+8(FP), CX
	MOVQ         starts_base+48(FP), BX
	MOVQ         weights_base+72(FP), DX
	MOVQ         stride+96(FP), R12
	LEAQ         (R12)(R12*2), R13
	MOVL         $const_half, AX
	VMOVD        AX, X5
	VPBROADCASTD X5, X5

fourResults:
	MOVQ  src_base+24(FP), SI
	MOVL  0(BX), R8
	MOVL  4(BX), R9
	MOVL  8(BX), R10
	MOVL  12(BX), R11
	MOVQ  R12, AX
	VPXOR Y0, Y0, Y0
	VPXOR Y1, Y1, Y1
	VPXOR Y2, Y2, Y2
	VPXOR Y3, Y3, Y3

sixteenTaps:
	TAPS((SI)(R8*1), (DX), Y0)
	TAPS((SI)(R9*1), (DX)(R12*2), Y1)
	TAPS((SI)(R10*1), (DX)(R12*4), Y2)
	TAPS((SI)(R11*1), (DX)(R13*2), Y3)
	ADDQ $16, SI
	ADDQ $32, DX
	SUBQ $16, AX
	JNZ  sixteenTaps

	// Fold each register into one sum, then round and clamp the four.
	VPHADDD      Y1, Y0, Y0
	VPHADDD      Y3, Y2, Y2
	VPHADDD      Y2, Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	VPADDD       X1, X0, X0
	VPADDD       X5, X0, X0
	VPSRAD       $const_weightBits, X0, X0
	VPACKSSDW    X0, X0, X0
	VPACKUSWB    X0, X0, X0
	VMOVD        X0, (DI)

	LEAQ (DX)(R13*2), DX // past the weights of the other three
	ADDQ $16, BX
	ADDQ $4, DI
	SUBQ $4, CX
	JNZ  fourResults
	VZEROUPPER
	RET

// func blendAVX2(dst, rows []byte, weights []int16)
TEXT ·blendAVX2(SB), NOSPLIT, $0-72
	MOVQ         dst_base+0(FP), DI
	MOVQ         dst_len+8(FP), R8
	MOVQ         weights_base+48(FP), DX
	MOVL         $const_half, AX
	VMOVD        AX, X7
	VPBROADCASTD X7, Y7
	XORQ         CX, CX

sixteenResults:
	MOVQ    rows_base+24(FP), SI
	ADDQ    CX, SI
	XORQ    AX, AX
	VMOVDQA Y7, Y0
	VMOVDQA Y7, Y1

twoRows:
	// Interleaved, the rows meet their pair of weights in one multiplication.
	VPMOVZXBW    (SI), Y2
	VPMOVZXBW    (SI)(R8*1), Y3
	VPBROADCASTD (DX)(AX*2), Y6
	VPUNPCKLWD   Y3, Y2, Y4
	VPUNPCKHWD   Y3, Y2, Y5
	VPMADDWD     Y6, Y4, Y4
	VPMADDWD     Y6, Y5, Y5
	VPADDD       Y4, Y0, Y0
	VPADDD       Y5, Y1, Y1
	LEAQ         (SI)(R8*2), SI
	ADDQ         $2, AX
	CMPQ         AX, weights_len+56(FP)
	JB           twoRows

	VPSRAD       $const_weightBits, Y0, Y0
	VPSRAD       $const_weightBits, Y1, Y1
	VPACKSSDW    Y1, Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	VPACKUSWB    X1, X0, X0
	VMOVDQU      X0, (DI)(CX*1)
	ADDQ         $16, CX
	CMPQ         CX, R8
	JB           sixteenResults
	VZEROUPPER
	RET
