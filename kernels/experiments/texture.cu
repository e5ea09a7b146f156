/* Sums the square neighbourhood of each pixel of an image, with the edge repeated outwards. A texture is laid
 * out for neighbours in two dimensions and clamps in hardware; global memory does neither. */
#include "experiments/support.h"

namespace
{

enum { IMAGE, SUMS };
enum { RADIUS };
enum { TEXTURE, GLOBAL };

void lay_out(problem *p)
{
    int64_t row_bytes = p->n * sizeof(float), side = 2 * p->own[RADIUS] + 1;
    p->type = TYPE_F32;
    p->items = p->n;
    p->buffers[IMAGE] = {WHOLE, INPUT, p->n * row_bytes, {1, 1, 1 << 15}};
    p->buffers[SUMS] = {SLICED, OUTPUT, row_bytes};
    p->own_memory.device = p->variant == TEXTURE ? p->n * row_bytes : 0;
    p->bytes = 2.0 * p->n * row_bytes;
    p->flops = (double)side * side * p->n * p->n;
}

int check(answer *got, error *why)
{
    const problem *p = got->problem;
    auto inside = [=](int64_t place) { return std::clamp<int64_t>(place, 0, p->n - 1); };
    return expect_output(got, SUMS, "sums", why, [=](int64_t pixel) {
        int64_t sum = 0, radius = p->own[RADIUS], row = pixel / p->n, column = pixel % p->n;
        for (int64_t y = row - radius; y <= row + radius; y++)
            for (int64_t x = column - radius; x <= column + radius; x++)
                sum += input_at(p, IMAGE, inside(y) * p->n + inside(x));
        return sum;
    });
}

#ifdef __CUDACC__

cudaArray_t texels;
cudaTextureObject_t sampler;

template <typename Pixel>
__device__ void sum_neighbours(float *sums, int n, int radius, Pixel pixel)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= n || y >= n)
        return;
    float sum = 0;
    for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++)
            sum += pixel(x + dx, y + dy);
    sums[(int64_t)y * n + x] = sum;
}

__global__ void neighbours_texture(cudaTextureObject_t image, float *sums, int n, int radius)
{
    sum_neighbours(sums, n, radius, [=](int x, int y) { return tex2D<float>(image, x + 0.5f, y + 0.5f); });
}

__global__ void neighbours_global(const float *image, float *sums, int n, int radius)
{
    sum_neighbours(sums, n, radius, [=](int x, int y) {
        return image[(int64_t)min(max(y, 0), n - 1) * n + min(max(x, 0), n - 1)];
    });
}

void release()
{
    if (sampler)
        cudaDestroyTextureObject(sampler);
    if (texels)
        cudaFreeArray(texels);
    sampler = 0, texels = nullptr;
}

int prepare(const chunk *all, error *why)
{
    release();
    if (all->problem->variant != TEXTURE)
        return 0;
    size_t n = all->problem->n, row_bytes = n * sizeof(float);
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    if (!succeeded(cudaMallocArray(&texels, &format, n, n), why) ||
        !succeeded(cudaMemcpy2DToArrayAsync(texels, 0, 0, all->data[IMAGE], row_bytes, row_bytes, n,
                                            cudaMemcpyDefault, stream_of(all)),
                   why))
        return -1;
    cudaResourceDesc resource = {cudaResourceTypeArray};
    resource.res.array.array = texels;
    cudaTextureDesc clamped = {{cudaAddressModeClamp, cudaAddressModeClamp}};
    return succeeded(cudaCreateTextureObject(&sampler, &resource, &clamped, nullptr), why) ? 0 : -1;
}

int run(const chunk *work, error *)
{
    const problem *p = work->problem;
    dim3 block(p->block, p->block), grid(divide_up(p->n, p->block), divide_up(p->n, p->block));
    auto sums = (float *)work->data[SUMS];
    if (p->variant == TEXTURE)
        neighbours_texture<<<grid, block, 0, stream_of(work)>>>(sampler, sums, p->n, p->own[RADIUS]);
    else
        neighbours_global<<<grid, block, 0, stream_of(work)>>>((const float *)work->data[IMAGE], sums, p->n,
                                                               p->own[RADIUS]);
    return 0;
}

#endif

const experiment neighbourhood = {
    .name = "texture",
    .summary = "sums each pixel's neighbourhood, through a texture or from global memory",
    .common_axes = HAS_LAUNCHES | HAS_SQUARE_BLOCK,
    .n = {.help = "pixels along the image's edge", .min = 1, .max = 65535, .preset = 2048},
    .own_axes = {{.name = "radius",
                  .help = "pixels from the centre to the neighbourhood's edge",
                  .max = 8,
                  .preset = 1}},
    .variants = {{"texture", DEVICE_ONLY(run), 0, 16, 4}, {"global", DEVICE_ONLY(run), 0, 16, 4}},
    .lay_out = lay_out,
    .prepare = DEVICE_ONLY(prepare),
    .check = check,
    .release = DEVICE_ONLY(release),
};

} // namespace

REGISTER_EXPERIMENT(neighbourhood)
