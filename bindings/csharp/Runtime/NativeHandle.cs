using System;
using static Maniple.Interop;

namespace Maniple
{
    /// <summary>Something in the native library's memory. Dispose of it, because the garbage collector cannot see its size.</summary>
    public abstract unsafe class NativeHandle : IDisposable
    {
        private void* address;

        private protected NativeHandle(void* address) => this.address = address;

        ~NativeHandle()
        {
            if (address != null) Free(address);
        }

        internal void* Address
        {
            get => address != null ? address : throw new ObjectDisposedException(GetType().Name);
            set => address = value;
        }

        /// <summary>Frees it. This throws while a call is inside it.</summary>
        public void Dispose()
        {
            if (address != null) ThrowIfFailed(Free(address));
            address = null;
            GC.SuppressFinalize(this);
        }

        private protected abstract int Free(void* address);

        /// <summary>Ends a native call. Until then, the finalizer frees neither this nor the other handles that the call took.</summary>
        internal virtual void Check(int status, NativeHandle other = null, NativeHandle another = null)
        {
            GC.KeepAlive(this);
            GC.KeepAlive(other);
            GC.KeepAlive(another);
            ThrowIfFailed(status);
        }

        /// <summary>Ends a call whose refusal is an answer. Only a misuse, or a failure of the program's own code, is thrown.</summary>
        internal Status Refusal(int status, NativeHandle other = null)
        {
            var own = (Status)status;
            var isMisuse = own is Status.HostFailed or Status.WorldBusy or Status.NotQueueable or >= Status.Null and <= Status.Threads;
            Check(isMisuse ? status : 0, other);
            return own;
        }

        /// <summary>Ends a call that fills a buffer, and says whether it must be made again because the buffer had to grow.</summary>
        private protected bool Grew<T>(int status, ref T[] buffer, nuint count)
        {
            if ((Status)status != Status.Buffer)
            {
                Check(status);
                return false;
            }
            buffer = new T[checked((int)(count + count / 2))];
            return true;
        }
    }
}
