using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Maniple
{
    /// <summary>What every call into the native library needs.</summary>
    internal static unsafe class Interop
    {
        private const ulong NanosecondsInTick = 100;

        internal static nuint Size<T>() where T : unmanaged => (nuint)sizeof(T);

        internal static nuint Capacity<T>(T[] buffer) => (nuint)(buffer?.Length ?? 0);

        internal static TimeSpan Time(ulong nanoseconds) => new TimeSpan((long)(nanoseconds / NanosecondsInTick));

        internal static TimeSpan? TimeOrEndless(ulong nanoseconds) => nanoseconds == ulong.MaxValue ? (TimeSpan?)null : Time(nanoseconds);

        internal static ulong Nanoseconds(TimeSpan time) =>
            time < TimeSpan.Zero || (ulong)time.Ticks > ulong.MaxValue / NanosecondsInTick
                ? throw new ArgumentOutOfRangeException(nameof(time))
                : (ulong)time.Ticks * NanosecondsInTick;

        internal static byte[] Utf8(string text) =>
            NotNull(text, nameof(text)).Contains('\0')
                ? throw new ArgumentException("The text has a null character.", nameof(text))
                : Encoding.UTF8.GetBytes(text + "\0");

        internal static string Text(byte* text) => Marshal.PtrToStringUTF8((IntPtr)text);

        internal static T NotNull<T>(T value, string name) where T : class => value ?? throw new ArgumentNullException(name);

        internal static nuint SameLength(int entities, int values) =>
            entities == values ? (nuint)entities : throw new ArgumentException($"There are {entities} entities and {values} values.");

        internal static void ThrowIfFailed(int status)
        {
            if (status != 0) throw new ManipleException((Status)status, Text(Native.maniple_last_error()));
        }
    }

    /// <summary>Tells Unity's ahead-of-time compiler that native code calls a method. Unity goes by the name alone.</summary>
    [AttributeUsage(AttributeTargets.Method)]
    internal sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type signature) => Signature = signature;

        public Type Signature { get; }
    }
}
