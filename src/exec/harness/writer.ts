/** Up to so many bytes, a loop copies faster than a call of native code. */
const SHORT = 24;

/** A growing buffer of little-endian values. */
export class ByteWriter {
  private buffer = Buffer.allocUnsafe(1 << 16);
  length = 0;

  /** Makes room, and returns where it starts. */
  private reserve(size: number): number {
    if (this.length + size > this.buffer.length) this.buffer = Buffer.concat([this.buffer], 2 * (this.length + size));
    this.length += size;
    return this.length - size;
  }

  u8(value: number): this {
    const at = this.reserve(1);
    this.buffer[at] = value;
    return this;
  }

  u16(value: number): this {
    const at = this.reserve(2);
    this.buffer[at] = value;
    this.buffer[at + 1] = value >>> 8;
    return this;
  }

  u32(value: number, at = this.reserve(4)): this {
    for (let byte = 0; byte < 4; byte++) this.buffer[at + byte] = value >>> (8 * byte);
    return this;
  }

  /** Two's complement, cut to `bytes`. */
  integer(value: number | bigint, bytes = 8): this {
    if (typeof value === 'number') this.u32(value).u32(Math.floor(value / 2 ** 32));
    else this.u32(Number(value & 0xffff_ffffn)).u32(Number(value >> 32n));
    this.length -= 8 - bytes;
    return this;
  }

  float(value: number, bytes = 8): this {
    const at = this.reserve(bytes);
    if (bytes === 4) this.buffer.writeFloatLE(value, at);
    else this.buffer.writeDoubleLE(value, at);
    return this;
  }

  text(value: string): this {
    const at = this.reserve(value.length);
    if (value.length > SHORT) this.buffer.write(value, at, 'latin1');
    else for (let index = 0; index < value.length; index++) this.buffer[at + index] = value.charCodeAt(index);
    return this;
  }

  bytes(value: Uint8Array): this {
    const at = this.reserve(value.length);
    if (value.length > SHORT) this.buffer.set(value, at);
    else for (let index = 0; index < value.length; index++) this.buffer[at + index] = value[index] ?? 0;
    return this;
  }

  done(): Buffer {
    return this.buffer.subarray(0, this.length);
  }
}
