#!/usr/bin/env bash
#SBATCH --job-name=bare
#SBATCH --account=language
#SBATCH --partition=gpu
#SBATCH --time=02:00:00
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=16
#SBATCH --mem=0
#
# Serves bare under Slurm. Rendered by ovenproof.
#
#   sbatch job.sh [OPTIONS] [-- MORE SERVER FLAGS]
#
#   --serve          test the server, print how to reach it, and serve until the job ends (the default)
#   --smoke          only test it, with no network; the exit status is the verdict
#   --verify         only check the files; this needs no job: bash job.sh --verify
#   --model FOLDER   where the weights are
#   --host ADDRESS   listen here, and not on 0.0.0.0
#   --port PORT      listen here, and not on a free port
#
# Single quotes keep the recipe's text from the shell.
# shellcheck disable=SC2016,SC1003
set -euo pipefail

mode=serve host=0.0.0.0 port='' stand_ins='' other_flags='' load_test=null
sif=bare.sif
model=/scratch/models/chat-7b
server=(vllm serve /model --served-model-name acme/chat-7b)
here='' run='' workers=''
variables=(
    TRITON_CACHE_DIR=/cache/triton
    TORCHINDUCTOR_CACHE_DIR=/cache/inductor
    CUDA_CACHE_PATH=/cache/cuda
    VLLM_CACHE_ROOT=/cache/vllm
    FLASHINFER_WORKSPACE_BASE=/cache/flashinfer
    VLLM_NO_USAGE_STATS=1
    VLLM_HOST_IP=127.0.0.1
    GLOO_SOCKET_IFNAME=lo
    NCCL_SOCKET_IFNAME=lo
    HF_HUB_OFFLINE=1
    VLLM_ENGINE_READY_TIMEOUT_S=1800
)
options=() work='' unpacking='' container=''

say() { printf '%s\n' "$*" >&2; }
fail() { say "error: $1"; say "$2"; exit 1; }

clean_up() {
    trap '' INT TERM HUP
    [ -z "$workers" ] || kill "$workers" 2>/dev/null || true
    [ -z "$run" ] || rm -f "$run/api-key"
    if [ -n "$container" ] && kill "$container" 2>/dev/null; then wait "$container" || true; fi
    rm -rf -- "$work" "$unpacking"
}
trap clean_up EXIT
trap 'exit 129' HUP; trap 'exit 130' INT; trap 'exit 143' TERM

# Through a link, because --bind cannot carry a path with a comma or a colon.
bind() {
    local link=$work/link-${#options[@]}
    ln -s -- "$1" "$link"
    options+=("${3:---bind}" "$link:$2")
}

bind_model() {
    local file
    model=$(realpath -- "$model")
    if [ -z "$(find "$model" -type l -print -quit)" ]; then
        bind "$model" /model:ro
        return
    fi
    # Links, as in a Hugging Face cache, would dangle in the container, so each file is bound by itself.
    mkdir "$work/model"
    bind "$work/model" /model:ro
    while IFS= read -rd '' file; do
        install -D /dev/null "$work/model/$file"
        bind "$model/$file" "/model/$file:ro"
    done < <(find -L "$model" -mindepth 1 -name '.*' -prune -o -type f -printf '%P\0')
}

pass_on() {
    local name
    for name; do [ -z "${!name+set}" ] || variables=("$name=${!name}" "${variables[@]}"); done
}

# Mounting needs root, a setuid install or FUSE. Without them, unpack once and not at every start.
choose_image() {
    local trial
    image=$cache/unpacked
    [ ! -d "$image" ] || return 0
    if trial=$("$runtime" exec "${options[@]}" "$sif" true 2>&1 </dev/null) && [[ $trial != *sandbox* ]]; then
        image=$sif
        return
    fi
    grep -qiE '(\<|squash)fuse|sandbox|\<loop' <<<"$trial" || fail "$runtime cannot run $sif:" "$trial"
    say "ovenproof: this node cannot mount a SIF without FUSE, so it is unpacked once, into $image"
    mkdir "$image.$HOSTNAME.$$"
    unpacking=$image.$HOSTNAME.$$
    ln -s -- "$unpacking" "$work/unpacking" # The runtime binds this path too.
    TMPDIR=$work/unpacking "$runtime" --quiet build --fix-perms --sandbox "$work/unpacking/root" "$sif" >&2 </dev/null
    mv -T "$unpacking/root" "$image" 2>/dev/null || [ -d "$image" ] # Another job may have been quicker.
    rm -rf "$unpacking"
}

require_files() {
    runtime=$(command -v apptainer || command -v singularity) ||
        fail "neither apptainer nor singularity is on the PATH." "Load its module, or name it under \`modules\` in the site file."
    [ -f "$sif" ] || fail "there is no file $sif." "Make it with \`ovenproof sif\`."
    [ -z "$model" ] || [ -f "$model/config.json" ] || [ -f "$model/params.json" ] ||
        fail "there is no config.json in $model." "Name the model's folder with --model."
}

# With "isolated", the container gets empty caches and no network.
prepare() {
    local name
    require_files
    # These would reach past --cleanenv and --contain.
    for name in $(compgen -e | grep -E '^(APPTAINER|SINGULARITY)(ENV_.*|_(BIND|BINDPATH|MOUNT|ENV|ENV_FILE|HOME|OVERLAY|OVERLAYIMAGE|WRITABLE.*))$'); do
        unset "$name"
    done
    work=$(mktemp -d --tmpdir ovenproof.XXXXXX)
    cache=$(realpath -m -- "${OVENPROOF_CACHE:-$(dirname -- "$sif")/cache}")/$(stat -Lc %s-%Y -- "$sif")
    mkdir -p "$cache/home" "$work/home" "$work/tmp" || fail "$cache cannot be written." "Name a folder of your own in OVENPROOF_CACHE."

    options=(--cleanenv --contain)
    # Root inside a container may lack this capability, and the runtime would refuse to start.
    [ "$EUID" != 0 ] || options+=(--drop-caps CAP_SYS_RESOURCE)
    choose_image
    bind "$work/tmp" /tmp # Sockets go here, so their paths are short.
    bind_model
    if [ "${1:-}" != isolated ]; then
        bind "$cache/home" /cache --home
        [ ! -d /dev/infiniband ] || options+=(--bind /dev/infiniband)
        return
    fi
    bind "$work/home" /cache --home
    if "$runtime" exec "${options[@]}" --net --network none "$image" true >/dev/null 2>&1 </dev/null; then
        options+=(--net --network none)
    else
        say "ovenproof: warning: $runtime may not make a network namespace here, so the server can reach the network."
    fi
}

# Variables go in through a private file: runtimes evaluate --env, and other users can read it.
start() {
    local each quote="'\\''"
    pass_on VLLM_API_KEY SLURM_JOB_ID
    for each in PYTHONNOUSERSITE=1 TMPDIR=/tmp "USER=${USER:-$EUID}" "${variables[@]}"; do
        each=${each//\'/"$quote"} # Inside double quotes, bash 4.2 would keep these ones.
        printf "export '%s'\n" "$each"
    done >"$work/tmp/.variables"
    "$runtime" --quiet exec "${options[@]}" "$image" sh -c '. /tmp/.variables && command -p rm /tmp/.variables && exec "$@"' sh "$@" <&0 &
    container=$!
}

names_the_model() {
    local name=chat-7b folder=/${1,,}
    [[ ${folder%/} == */"$name" || $folder == */models--acme--"$name"/snapshots/* ]]
}

read_options() {
    while [ $# -gt 0 ]; do
        case $1 in
        --serve | --smoke | --verify | --worker) mode=${1#--} ;;
        --model) model=$(realpath -m -- "${2:?--model needs a folder}"); shift
            # Another model's answers prove nothing about this recipe.
            names_the_model "$1" || names_the_model "$model" || stand_ins='"stand_ins": ["model"]' ;;
        --host) host=${2:?--host needs an address}; shift ;;
        --port) port=${2:?--port needs a number}; shift ;;
        --) [[ ! " $* " =~ [[:space:]]--(host|port)[[:space:]=] ]] || fail "--host or --port after -- would have no effect." "Give it before --."
            server+=("${@:2}"); other_flags=${2+'"serve_key": "other"'}; break ;;
        *) fail "'$1' is not an option." "The top of this script lists them." ;;
        esac
        shift
    done
    [[ $port =~ ^[0-9]*$ && $host =~ ^[A-Za-z0-9.-]+$ ]] || fail "'$host:$port' is not an address." "Correct --host or --port."
}

# What the verdict has to say of these options.
amendment() { echo "{$stand_ins${stand_ins:+${other_flags:+, }}$other_flags}"; }

# Slurm runs a copy of this script, so ask it where the original is.
find_files() {
    local submitted
    submitted=$(scontrol show job "${SLURM_JOB_ID:-none}" 2>/dev/null | sed -n 's/^ *Command=//p') || true
    while [[ $submitted == *" "* && ! -f $submitted ]]; do submitted=${submitted% *}; done # Arguments may follow.
    for here in "${OVENPROOF_FOLDER:-}" "$(dirname -- "$0")" "$(dirname -- "$submitted")" "${SLURM_SUBMIT_DIR:-$PWD}"; do
        [[ -z $here || ! ( -f $here/$sif || -f $here/${sif##*/} || -f $here/SHA256SUMS ) ]] || break
    done
    here=$(realpath -- "$here")
    [[ $sif == /* ]] || sif=$here/$sif
    [ -f "$sif" ] || [ ! -f "$here/${sif##*/}" ] || sif=$here/${sif##*/} # It was copied along with this script.
    [ -n "$model" ] || fail "this job does not know where the weights are." "Add: --model FOLDER"
    [[ $model == /* ]] || model=$here/$model
}

verify_bundle() (
    local size name found stamp record
    cd "$here"
    [ -f SHA256SUMS ] && [ -f SIZES ] || fail "$here lacks SHA256SUMS or SIZES." "Keep job.sh in its bundle, and copy the bundle again."
    while read -r size name; do
        found=$(stat -Lc %s -- "$name" 2>/dev/null) || fail "$name is missing from $here." "Copy the bundle again; rsync resumes."
        [ "$found" -ge "$size" ] || fail "$name is truncated: it has $found of $size bytes." "Copy the bundle again; rsync resumes."
    done <SIZES
    # Hashing tens of gigabytes would idle the GPUs, so it is done again only when a file has changed.
    stamp=$({ cat SHA256SUMS; cut -d ' ' -f 2- SIZES | xargs -d '\n' stat -Lc '%i %s %z' --; } | cksum)
    record=${OVENPROOF_CACHE:-cache}/verified
    [ "$(cat "$record" 2>/dev/null)" != "$stamp" ] || return 0
    found=$(sha256sum --check --quiet --strict SHA256SUMS 2>&1) ||
        fail "the bundle is damaged: $found" "Delete that file, and copy the bundle again."
    { mkdir -p "${record%/*}" && echo "$stamp" >"$record"; } 2>/dev/null || true
)

load_modules() {
    set +eu # Module systems are not written for these.
    # shellcheck disable=SC1091
    type module >/dev/null 2>&1 || . /etc/profile
    module load apptainer || fail "the module apptainer does not load." "\`module avail\` lists them; correct \`modules\` in the site file."
    set -eu
}

free_port() {
    local number
    while number=$((20000 + RANDOM % 12000)) && (: <"/dev/tcp/127.0.0.1/$number") 2>/dev/null; do :; done
    echo "$number"
}

probe_source() {
    cat "$here/probe.py"
}

give_up() {
    say "The log's first errors, and its end:"
    { grep -aE -m 3 '[A-Za-z]*(Error|Exception): |^(FATAL|error):' "$run/server.log" && echo ...; tail -n 20 "$run/server.log"; } | cut -c -300 | sed 's/^/    /' >&2
    fail "$1" "For the cause and its fix: ovenproof diagnose --log $(printf %q "$run/server.log")"
}

announce() {
    local node login=login.north.example header='' tunnel
    node=$(uname -n)
    [[ $login == *@* ]] || login=${USER:-$(id -un)}@$login
    [ "$host" != 0.0.0.0 ] || host=$node
    tunnel="-L 8000:$host:$port $login"
    [[ $host != 127.* ]] || tunnel="-L 8000:$host:$port -J $login ${login%@*}@$node"
    echo "Endpoint: http://$host:$port/v1"
    echo "API key:  $run/api-key"
    header=" -H \"Authorization: Bearer \$(cat $(printf %q "$run/api-key"))\""
    printf 'Try it:   curl --noproxy "*" http://%s:%s/v1/chat/completions%s %s\n' "$host" "$port" "$header" '-H '"'"'Content-Type: application/json'"'"' -d '"'"'{"model": "acme/chat-7b", "messages": [{"role": "user", "content": "What is the capital of Portugal?"}]}'"'"''
    echo "Tunnel:   ssh -N $tunnel    # then use http://127.0.0.1:8000/v1"
    echo "Stop it:  scancel ${SLURM_JOB_ID:-JOB}"
}

main() {
    local settings keep=false
    read_options "$@"
    find_files
    load_modules
    verify_bundle
    if [ "$mode" = verify ]; then
        require_files
        echo "Everything is in place."
        return
    fi

    run=${SLURM_SUBMIT_DIR:-$PWD}/runs/${SLURM_JOB_ID:-$$}
    mkdir -p "$run" && chmod 700 "$run"
    rm -f "$run/verdict.json" "$run/server.log" # A requeued job keeps its number.
    if [ "$mode" = smoke ]; then
        host=127.0.0.1
        prepare isolated
    else
        keep=true
        prepare
    fi
    VLLM_API_KEY=${OVENPROOF_API_KEY:-$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')}
    (umask 077 && printf '%s\n' "$VLLM_API_KEY" >"$run/api-key")
    port=${port:-$(free_port)}
    settings="{\"url\": \"http://${host/#0.0.0.0/127.0.0.1}:$port\", \"keep_serving\": $keep, \"amend\": $(amendment), \"load_test\": $load_test, "
    settings+='"questions": [{"ask": "What is the capital of Portugal?", "expect": "Lisbon", "complete": "The capital of Portugal is the city of"}], "chat": true, "responses": false, "max_tokens": 2048, "start_timeout": 1800, "answer_timeout": 300, "model": "acme/chat-7b", "health_route": "/health", "key_variable": "VLLM_API_KEY", "about": {"version": 1, "recipe": "bare", "profile": null, "runtime": "apptainer", "url": null, "image": "bare.sif", "image_id": "sha256:97b2e8831b78f771e28d21c00cd676ffc287cf0c5518278776fd9cdf8d94b45d", "sif_sha256": "b33dfe16bf9ffbaa273c1c59de238aa13e8e87dfd55b50ab029ea45110b24d29", "model": "acme/chat-7b", "revision": null, "env": {"TRITON_CACHE_DIR": "/cache/triton", "TORCHINDUCTOR_CACHE_DIR": "/cache/inductor", "CUDA_CACHE_PATH": "/cache/cuda", "VLLM_CACHE_ROOT": "/cache/vllm", "FLASHINFER_WORKSPACE_BASE": "/cache/flashinfer", "VLLM_NO_USAGE_STATS": "1", "VLLM_HOST_IP": "127.0.0.1", "GLOO_SOCKET_IFNAME": "lo", "NCCL_SOCKET_IFNAME": "lo", "HF_HUB_OFFLINE": "1", "VLLM_ENGINE_READY_TIMEOUT_S": "1800"}, "stand_ins": [], "serve_key": "84fd4ce4bb6129bb"}}'
    say "Starting on $(uname -n). The server's log is $run/server.log"
    probe_source >"$work/probe.py"
    start python3 - "$settings" "${server[@]}" --host "$host" --port "$port" \
        <"$work/probe.py" >"$run/verdict.json" 2>>"$run/server.log"
    while [ ! -s "$run/verdict.json" ] && kill -0 "$container" 2>/dev/null; do
        [ -z "$workers" ] || kill -0 "$workers" 2>/dev/null || give_up "another node's server has stopped."
        sleep 0.2
    done
    grep -ao 'probe: .*' "$run/server.log" || true
    if ! grep -q '"passed": true' "$run/verdict.json"; then
        wait "$container" || true
        give_up "the smoke test FAILED."
    fi
    echo "The smoke test PASSED: $run/verdict.json"
    [ "$mode" = smoke ] || announce
    if [ "$load_test" != null ]; then
        echo "For the table and the plot: ovenproof bench --from $(printf %q "$run/verdict.json")"
        ! grep -q '"failed": [1-9]' "$run/verdict.json" || give_up "requests failed under load."
    fi
    wait "$container" || give_up "the server has stopped."
}

main "$@"
