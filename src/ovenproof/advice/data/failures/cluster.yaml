title: Slurm, Ray and several nodes
rules:
  - id: job-refused
    cause: Slurm refused the job. Its account, partition, time or resources are not allowed here, or no node has them.
    fix: Correct `account`, `partition`, `qos`, `time` or `gres` in the site's file. `sinfo -o '%P %G %l'` shows what there is.
    source: https://github.com/isaac-sim/IsaacLab/issues/316
    example: "sbatch: error: Batch job submission failed: Invalid qos specification"
    signs: ['batch job submission failed|unable to allocate resources|invalid generic resource|unable to create step for job']

  - id: job-time-limit
    cause: Slurm ended the job at its time limit.
    fix: Ask for more with `--time`, or with `time` in the site's file.
    confirmed: true
    source: Slurm's slurmstepd, its own message
    example: "slurmstepd: error: *** JOB 4117 ON node3 CANCELLED AT 2026-03-02T11:00:00 DUE TO TIME LIMIT ***"
    signs: ['cancelled at .* due to time limit']
    explains: [killed-by-sigterm]

  - id: job-preempted
    cause: Slurm took the node away, for another job or because the node failed.
    fix: Submit the job again. To avoid preemption, choose another `partition` or `qos` in the site's file.
    confirmed: true
    source: Slurm's slurmstepd, its own message
    example: "slurmstepd: error: *** JOB 4117 ON node3 CANCELLED AT 2026-03-02T11:00:00 DUE TO PREEMPTION ***"
    signs: ['cancelled at .* due to (preemption|node failure|job requeue)']
    explains: [killed-by-sigterm]

  - id: ray-cluster-not-joined
    cause: The server could not attach to Ray. Ray does not run on this node, or runs under another address or version.
    fix: >-
      Submit the job with sbatch, so that Ray starts on each node, and give each node its own address as VLLM_HOST_IP.
      On one node, do without Ray: `--set serve.args.distributed-executor-backend=mp`.
    survivable: true
    source: https://github.com/CSCfi/ai-inference-examples/issues/1
    example: "ConnectionError: Could not find any running Ray instance."
    signs:
      - 'list of object store socket names|could not find any running ray|(failed|unable) to connect to GCS|could not connect to socket .*raylet'
      - 'failed to register worker.*raylet|version mismatch: the cluster was started|every node should have a unique IP'
      - 'node timed out during startup|no node info found|ray.*failed to get the system config'
    hints: ['waiting for creating a placement group']

  - id: rendezvous-unreachable
    cause: The workers cannot reach each other at the address that they chose. It is the wrong interface, or a firewall is between.
    fix: >-
      On one node, try `--set serve.env.VLLM_HOST_IP=127.0.0.1 --set serve.env.GLOO_SOCKET_IFNAME=lo`. On several, set
      GLOO_SOCKET_IFNAME and NCCL_SOCKET_IFNAME to an interface that all share, and check that every node started.
    vague: true
    source: https://github.com/vllm-project/vllm/issues/3771
    example: "torch.distributed.DistNetworkError: The client socket has timed out after 600s while trying to connect to (192.0.2.1, 39623)."
    signs:
      - {match: 'client socket has (timed out|failed to connect)', unless: 'errno: 9[79]'}
      - 'DistStoreError|waiting for clients|connectFullMesh failed|unable to find (address|interface) for|no socket interface found'
      - 'gloo.*(connection refused|network is unreachable|no route to host|connect timeout)|server socket has failed to (listen|bind)'
      - '(ZMQError|OSError|RuntimeError).*(cannot assign requested address|no such device \(addr)|socketStartConnect.*failed'
      - 'timed out initializing process group|store->get.*got error|socket\.gaierror.*name or service not known'

  - id: kv-connector-mismatch
    cause: The KV connector does not fit this vLLM, or the server at its other end.
    fix: >-
      Use the connector and the package version that are made for this vLLM, with the same image and model on both sides.
      To test without it, use `--set serve.args.kv-transfer-config=null`.
    source: https://github.com/vllm-project/production-stack/issues/582
    example: "ValueError: Unsupported connector type: LMCacheConnector"
    signs:
      - 'issubclass\(connector_cls|unsupported connector type|connector \S+ (is not registered|does not support)'
      - 'attempting to initialize a V[01] connector|NIXL (compatibility hash mismatch|is not available)|\bNIXL_ERR_'
    guesses: ['nixl|lmcache|mooncake|kv.?(connector|transfer)']
