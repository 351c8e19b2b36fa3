# Instructions that x86asm does not know, and a few that it does. All are valid in 32-bit and 64-bit mode.
	endbr64
	endbr32
	nopw 0x100(%eax,%eax,1)
	prefetchw 8(%eax)
	xgetbv
	lfence
	xsavec (%esp)
	rdseed %eax
	lock cmpxchg8b 4(%esp)
	pshufb %xmm1, %xmm2
	sha256rnds2 0x1000(,%eax,4), %xmm3
	adcx %eax, %ecx
	pclmulqdq $1, (%eax), %xmm0
	vzeroupper
	vmovdqu 32(%eax,%ecx), %ymm1
	vpshufd $27, %ymm1, %ymm2
	vpsrldq $8, %xmm1, %xmm2
	vcmpps $1, 0x1000(%eax), %ymm1, %ymm2
	vpextrw $1, %xmm1, %eax
	vshufps $1, %ymm0, %ymm1, %ymm2
	vfmadd231ps (%ebp), %ymm1, %ymm2
	vpblendvb %ymm0, %ymm1, %ymm2, %ymm3
	shlx %eax, %ecx, %edx
	rorx $3, (%eax), %ecx
	kmovw %k1, %eax
	vaddps 64(%eax), %zmm1, %zmm2{%k1}
	vpternlogd $0x96, 4(%eax){1to16}, %zmm1, %zmm2
	vaddph %zmm0, %zmm1, %zmm2
	vprotd $3, (%eax), %xmm1
	vfrczps %xmm1, %xmm2
	bextr $0x1234, %eax, %ecx
	movw $1, 2(%eax)
	imul $1000, %eax, %ecx
	rep movsb
	fldt (%eax)
	ud2
	ret
