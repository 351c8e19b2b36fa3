// What the C runtime gives an ARM64EC image: the load configuration, the hybrid
// metadata that it points to, and the slots that the loader fills.
        .section .rdata,"dr"
        .p2align 3
        .globl _load_config_used
_load_config_used:
        .word 0x140
        .zero 0xc4
        .xword __chpe_metadata
        .zero 0x70

        .irp slot, dispatch_ret, dispatch_call_no_redirect, check_icall, dispatch_icall
        .globl __os_arm64x_\slot
__os_arm64x_\slot:
        .xword 0
        .endr

        .data
        .p2align 3
        .globl __chpe_metadata
__chpe_metadata:
        .word 1
        .rva __hybrid_code_map
        .word __hybrid_code_map_count
        .rva __x64_code_ranges_to_entry_points, __arm64x_redirection_metadata
        .zero 24
        .rva __hybrid_auxiliary_iat
        .word __x64_code_ranges_to_entry_points_count, __arm64x_redirection_metadata_count
        .zero 8
        .rva __arm64x_extra_rfe_table
        .word __arm64x_extra_rfe_table_size
        .zero 4
        .rva __hybrid_auxiliary_iat_copy

        .text
        .globl __icall_helper_arm64ec
__icall_helper_arm64ec:
        br x11
