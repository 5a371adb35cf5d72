using System;
using static Maniple.Interop;

namespace Maniple
{
    /// <summary>The native library as a whole.</summary>
    public static unsafe class Library
    {
        /// <summary>The version of the native library.</summary>
        public static Version Version
        {
            get
            {
                var number = (int)Native.maniple_version();
                return new Version(number / 1_000_000, number / 1_000 % 1_000, number % 1_000);
            }
        }

        /// <summary>The message of this thread's last refusal, also of one that a method returned and did not throw.</summary>
        public static string LastError => Text(Native.maniple_last_error());

        /// <summary>What this thread's last patch, load, preview, diff or playback found, in words.</summary>
        public static string LastReport => Text(Native.maniple_last_report());

        /// <summary>Sets how many threads share large passes: 0 for one on each core, and 1 for none but the caller.</summary>
        public static void SetThreads(int count) => ThrowIfFailed(Native.maniple_set_threads(checked((nuint)count)));

        /// <summary>Ends the library's threads. The next large pass starts them again. Call it before an editor reloads scripts.</summary>
        public static void StopThreads() => ThrowIfFailed(Native.maniple_stop_threads());
    }
}
