/* Joins the values of a block's threads. */
#ifndef EXPERIMENTS_TREE_H
#define EXPERIMENTS_TREE_H

/* A tree in shared memory: at each level the lower half takes in the upper. Thread 0 gets the result. */
template <typename Op, typename T>
__device__ T reduce_block(Op op, T own)
{
    __shared__ T tree[1024];
    tree[threadIdx.x] = own;
    for (unsigned live = blockDim.x; live > 1; live = (live + 1) / 2) {
        __syncthreads();
        if (threadIdx.x < live / 2)
            tree[threadIdx.x] = own = op(own, tree[threadIdx.x + (live + 1) / 2]);
    }
    return own;
}

#endif
