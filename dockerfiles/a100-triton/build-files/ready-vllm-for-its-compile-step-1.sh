# Clone nothing. CUTLASS comes from the package index, and the other projects are for newer GPUs
# or for FlashAttention.
ln -s "$(python3 -c 'import sysconfig; print(sysconfig.get_path("purelib"))')/cutlass_library/source" /opt/cutlass
sed -i '\|include(cmake/external_projects/|d' CMakeLists.txt
sed -i 's/^if not ext_modules:$/ext_modules = [e for e in ext_modules if not (e.optional or "flash_attn" in e.name)]\n&/' setup.py
sed -i 's/^        super().run()$/        return super().run()/' setup.py  # What follows copies their files.

# Start without FlashAttention, and never choose it.
sed -i '/^if not (FA2_AVAILABLE or FA3_AVAILABLE):$/,/^$/d' vllm/vllm_flash_attn/__init__.py
sed -i '/^ *AttentionBackendEnum.FLASH_ATTN,$/d' vllm/platforms/cuda.py
