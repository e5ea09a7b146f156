/* What Hopper's products share. A block stays on its multiprocessor for tile after tile of C. One thread has
 * the copy engine fill a ring of slabs in shared memory, and warpgroups of 128 threads multiply them.
 * Barriers in shared memory say which slabs are full and which are free, so no warp ever waits for another.
 */
#ifndef EXPERIMENTS_MATMUL_HOPPER_RING_H
#define EXPERIMENTS_MATMUL_HOPPER_RING_H

#include <cuda.h>
#include <dlfcn.h>

#include "experiments/matmul/product.h"

namespace hopper
{

/* The copy engine lays a matrix out in lines of this many bytes. Within each eight lines it swizzles them:
 * the 16-byte piece c of line r goes to place c ^ r. */
constexpr int line_bytes = 128, swizzle_bytes = 8 * line_bytes, warpgroup = 128;

/* A block's tile of C, of which each warpgroup takes 64 rows; the blocks in a cluster, which lie one below
 * the other and share each copy of B; and the slabs in the ring. A slab has a line of A for each row, and
 * then B in panels that are one line wide. */
template <typename T, int Rows, int Columns, int Cluster, int Stages>
struct shape {
    using element = T;
    static constexpr int rows = Rows, columns = Columns, cluster = Cluster, stages = Stages;
    static constexpr int depth = line_bytes / sizeof(T), panels = Columns / depth;
    static constexpr int a_bytes = Rows * line_bytes, panel_bytes = depth * line_bytes;
    static constexpr int slab_bytes = a_bytes + panels * panel_bytes;
    static constexpr int workers = Rows / 64, threads = (workers + 1) * warpgroup;
    static_assert(panels % Cluster == 0, "the blocks of a cluster fetch equal shares of B");
};

template <typename T>
struct job {
    CUtensorMap a, b, c;
    product<T> p;
};

inline __device__ void wait_for(unsigned barrier, unsigned parity)
{
    unsigned passed;
    do
        asm volatile(
            "{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
            : "=r"(passed)
            : "r"(barrier), "r"(parity)
            : "memory");
    while (!passed);
}

/* A thread's place in the ring. The addresses are those of shared memory. */
template <typename S>
struct ring {
    unsigned slabs, barriers;
    unsigned stage = 0, lap = 0;

    __device__ unsigned slab() const
    {
        return slabs + stage * S::slab_bytes;
    }

    __device__ unsigned full() const
    {
        return barriers + 16 * stage;
    }

    __device__ unsigned free() const
    {
        return full() + 8;
    }

    __device__ void advance()
    {
        if (++stage == S::stages)
            stage = 0, lap ^= 1;
    }

    /* A warp tells every block of the cluster that it is done with a slab. */
    static __device__ void release(unsigned barrier, bool done = true)
    {
        const unsigned lane = threadIdx.x % 32;
        if (S::cluster == 1 && (done & (lane == 0)))
            asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(barrier) : "memory");
        if (S::cluster > 1 && done && lane < S::cluster)
            asm volatile("{ .reg .b32 there; mapa.shared::cluster.u32 there, %0, %1;"
                         "mbarrier.arrive.shared::cluster.b64 _, [there]; }" ::"r"(barrier),
                         "r"(lane)
                         : "memory");
    }
};

/* Calls body(row, column) with the corner of each of this block's tiles. */
template <typename S, typename Body>
__device__ void for_each_tile(const product<typename S::element> &p, Body body)
{
    constexpr int height = S::rows * S::cluster;
    const unsigned count = p.tiles(height, S::columns);
    for (unsigned i = blockIdx.x / S::cluster; i < count; i += gridDim.x / S::cluster) {
        const corner at = tile_corner(p, height, S::columns, i);
        body((int)(at.row + blockIdx.x % S::cluster * S::rows), (int)at.column);
    }
}

/* What lies beyond a matrix's edge arrives as zeros. */
template <int Blocks>
__device__ void fetch(unsigned to, const CUtensorMap *from, int row, int column, unsigned barrier)
{
    if (Blocks == 1)
        asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
                     " [%0], [%1, {%2, %3}], [%4];" ::"r"(to),
                     "l"(from), "r"(column), "r"(row), "r"(barrier)
                     : "memory");
    else
        asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
                     ".multicast::cluster [%0], [%1, {%2, %3}], [%4], %5;" ::"r"(to),
                     "l"(from), "r"(column), "r"(row), "r"(barrier), "h"((uint16_t)((1 << Blocks) - 1))
                     : "memory");
}

/* Every other tile takes its slabs last to first, since those are the ones still in L2. */
template <typename S>
__device__ void supply(const job<typename S::element> &work, ring<S> at)
{
    constexpr int share = S::panels / S::cluster;
    const int first = blockIdx.x % S::cluster * share;
    int depth = 0, stride = S::depth;
    for_each_tile<S>(work.p, [&](int row, int column) {
        for (; depth >= 0 && depth < (int)work.p.k; depth += stride, at.advance()) {
            wait_for(at.free(), at.lap ^ 1);
            asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(at.full()),
                         "n"(S::slab_bytes)
                         : "memory");
            fetch<1>(at.slab(), &work.a, row, depth, at.full());
#pragma unroll
            for (int i = 0; i < share; i++)
                fetch<S::cluster>(at.slab() + S::a_bytes + (first + i) * S::panel_bytes, &work.b, depth,
                                  column + (first + i) * S::depth, at.full());
        }
        stride = -stride;
        depth += stride;
    });
}

template <typename S>
__device__ void meet()
{
    if (S::cluster == 1)
        __syncthreads();
    else
        asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

/* Worker::run(job, ring, thread, address of its own shared memory) multiplies. */
template <typename S, typename Worker>
__global__ void __launch_bounds__(S::threads, 1)
    multiply(const __grid_constant__ job<typename S::element> work)
{
    extern __shared__ double2 room[];
    const unsigned slabs =
        (__cvta_generic_to_shared(room) + swizzle_bytes - 1) / swizzle_bytes * swizzle_bytes;
    const unsigned own = slabs + S::stages * S::slab_bytes;
    const ring<S> start = {slabs, own + Worker::own_bytes};
    if (threadIdx.x < S::stages) {
        ring<S> at = start;
        at.stage = threadIdx.x;
        asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(at.full()));
        asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(at.free()),
                     "n"(4 * S::workers * S::cluster));
        asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
    }
    meet<S>();
    /* Up to here a launch may overlap the end of the one before it. */
    asm volatile("griddepcontrol.wait; griddepcontrol.launch_dependents;" ::: "memory");

    /* The supplier gives its registers to the workers. No block may end while another can still signal it. */
    if (threadIdx.x < warpgroup) {
        if (S::workers > 1)
            asm volatile("setmaxnreg.dec.sync.aligned.u32 24;");
        if (threadIdx.x == 0)
            supply(work, start);
        __syncwarp();
        if (S::cluster > 1)
            meet<S>();
    } else {
        if (S::workers > 1)
            asm volatile("setmaxnreg.inc.sync.aligned.u32 240;");
        Worker::run(work, start, threadIdx.x - warpgroup, own);
        __syncwarp();
        if (S::cluster > 1)
            meet<S>();
    }
}

/* Describes a matrix that is copied in boxes of `box_rows` lines. */
template <typename T>
bool describe(CUtensorMap *map, const T *data, int64_t rows, int64_t columns, int64_t pitch,
              unsigned box_rows)
{
    static const auto encode =
        (decltype(&cuTensorMapEncodeTiled))dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuTensorMapEncodeTiled");
    const auto bits = sizeof(T) == 2   ? CU_TENSOR_MAP_DATA_TYPE_UINT16
                      : sizeof(T) == 4 ? CU_TENSOR_MAP_DATA_TYPE_UINT32
                                       : CU_TENSOR_MAP_DATA_TYPE_UINT64;
    const cuuint64_t extent[] = {(cuuint64_t)columns, (cuuint64_t)rows}, row_bytes = pitch * sizeof(T);
    const cuuint32_t box[] = {line_bytes / sizeof(T), box_rows}, steps[] = {1, 1};
    return encode &&
           encode(map, bits, 2, (void *)data, extent, &row_bytes, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
                  CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
                  CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) == CUDA_SUCCESS;
}

/* False, with nothing launched, if this card or its driver cannot run the kernel. */
template <typename S, typename Worker>
bool launch_shape(const aligned_product<typename S::element> &p, cudaStream_t stream)
{
    constexpr int bytes = swizzle_bytes + S::stages * (S::slab_bytes + 16) + Worker::own_bytes;
    const auto kernel = multiply<S, Worker>;
    cudaLaunchAttribute options[2] = {{cudaLaunchAttributeClusterDimension},
                                      {cudaLaunchAttributeProgrammaticStreamSerialization}};
    options[0].val.clusterDim = {S::cluster, 1, 1};
    options[1].val.programmaticStreamSerializationAllowed = 1;
    cudaLaunchConfig_t config = {S::cluster, S::threads, bytes, stream, options, 2};
    static const int resident = [&] {
        int clusters = 0;
        if (cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes) != cudaSuccess ||
            cudaOccupancyMaxActiveClusters(&clusters, kernel, &config) != cudaSuccess)
            cudaGetLastError();
        return clusters;
    }();
    job<typename S::element> work;
    work.p = p;
    if (!resident || !describe(&work.a, p.a, p.m, p.k, p.a_pitch, S::rows) ||
        !describe(&work.b, p.b, p.k, p.n, p.b_pitch, S::depth) ||
        (Worker::own_bytes && !describe(&work.c, p.c, p.m, p.n, p.n, 16)))
        return false;
    /* No more blocks than finish in as few rounds. */
    const int64_t tiles = p.tiles(S::rows * S::cluster, S::columns);
    config.gridDim = S::cluster * divide_up(tiles, divide_up(tiles, resident));
    cudaLaunchKernelEx(&config, kernel, work);
    return true;
}

} // namespace hopper

#endif
