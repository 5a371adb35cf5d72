using System;

namespace Maniple
{
    /// <summary>The engine refused a call, or a file, save or packet is bad.</summary>
    public sealed class ManipleException : Exception
    {
        public ManipleException(Status status, string message) : base(message) => Status = status;

        /// <summary>Why.</summary>
        public Status Status { get; }

        /// <summary>For a bulk call: how many requests came before the refused one. Those stand.</summary>
        public int Done { get; internal set; }
    }
}
