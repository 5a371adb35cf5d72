using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;
using System.Threading;
using static Maniple.Interop;

namespace Maniple
{
    /// <summary>A listener. One that was added by <see cref="World.React"/> can apply and queue requests.</summary>
    public delegate void Listener(World world, Event happened);

    /// <summary>A policy, which returns whether to deny a hit.</summary>
    public delegate bool Policy(View world, PolicyQuery hit);

    /// <summary>A stage function, which returns the damage after its stage.</summary>
    public delegate float StageFunction(View world, PolicyQuery hit, float damage, float by);

    /// <summary>The receiver, which returns whether it has applied the effect.</summary>
    public delegate bool Receiver(View world, ReceivedEffect effect);

    // The program's code inside the engine. Native code calls only static methods, as Unity requires, and they find the
    // delegate through a weak handle. An exception is kept until the native call returns, and then thrown again.
    public sealed unsafe partial class World
    {
        private const int Failed = -1;

        private static readonly Native.maniple_listen_listener_delegate ListenerEntry = OnEvent;
        private static readonly Native.maniple_register_policy_policy_delegate PolicyEntry = OnPolicy;
        private static readonly Native.maniple_register_stage_stage_delegate StageEntry = OnStage;
        private static readonly Native.maniple_set_receiver_receiver_delegate ReceiverEntry = OnReceived;

        /// <summary>By the kind of callback, and its name or number.</summary>
        private readonly Dictionary<(Type, string), Callback> callbacks = new Dictionary<(Type, string), Callback>();
        private ExceptionDispatchInfo thrown;

        private sealed class Callback
        {
            internal readonly World World;
            internal readonly Delegate Function;
            internal GCHandle Handle;

            internal Callback(World world, Delegate function)
            {
                (World, Function) = (world, NotNull(function, nameof(function)));
                Handle = GCHandle.Alloc(this, GCHandleType.Weak);
            }

            internal void* User => (void*)GCHandle.ToIntPtr(Handle);

            internal static Callback Of(void* user) => (Callback)GCHandle.FromIntPtr((IntPtr)user).Target;
        }

        /// <summary>Calls a listener that can only read, and returns a number for <see cref="RemoveListener"/>.</summary>
        public ulong Observe(EventKind kinds, Listener listener) => Listen(kinds, false, listener);

        /// <summary>Calls a listener that can also apply and queue. A refusal that leaves it is published, and the world goes on.</summary>
        public ulong React(EventKind kinds, Listener listener) => Listen(kinds, true, listener);

        private ulong Listen(EventKind kinds, bool reacts, Listener listener)
        {
            var callback = new Callback(this, listener);
            ulong number = 0;
            var status = Native.maniple_listen(Pointer, (ulong)kinds, reacts, ListenerEntry, callback.User, &number);
            Keep<Listener>(status, $"{number}", callback);
            return number;
        }

        public void RemoveListener(ulong number) => Keep<Listener>(Native.maniple_remove_listener(Pointer, number), $"{number}", null);

        /// <summary>Adds a policy that every hit must pass. A denial's message has its name and reason.</summary>
        public void RegisterPolicy(string name, string reason, Policy denies)
        {
            fixed (byte* own = Utf8(name), why = Utf8(reason))
            {
                var callback = new Callback(this, denies);
                Keep<Policy>(Native.maniple_register_policy(Pointer, own, why, PolicyEntry, callback.User), name, callback);
            }
        }

        public void UnregisterPolicy(string name)
        {
            fixed (byte* own = Utf8(name)) Keep<Policy>(Native.maniple_unregister_policy(Pointer, own), name, null);
        }

        /// <summary>Registers the function that damage stages with the op <c>host</c> and this name call.</summary>
        public void RegisterStage(string name, StageFunction function)
        {
            fixed (byte* own = Utf8(name))
            {
                var callback = new Callback(this, function);
                Keep<StageFunction>(Native.maniple_register_stage(Pointer, own, StageEntry, callback.User), name, callback);
            }
        }

        public void UnregisterStage(string name)
        {
            fixed (byte* own = Utf8(name)) Keep<StageFunction>(Native.maniple_unregister_stage(Pointer, own), name, null);
        }

        /// <summary>Sets the receiver, which takes the instant effects that are aimed at actors with no entity.</summary>
        public void SetReceiver(Receiver receiver)
        {
            var callback = new Callback(this, receiver);
            Keep<Receiver>(Native.maniple_set_receiver(Pointer, ReceiverEntry, callback.User), "", callback);
        }

        public void RemoveReceiver() => Keep<Receiver>(Native.maniple_remove_receiver(Pointer), "", null);

        /// <summary>Sets whether hits list what each stage did, for <see cref="View.CurrentStages"/>.</summary>
        public void SetStageListing(bool listed) => Check(Native.maniple_set_stage_listing(Pointer, listed));

        /// <summary>Ends a call that put <paramref name="callback"/> in the place of any other of this name, or that removed one.</summary>
        private void Keep<T>(int status, string name, Callback callback)
        {
            if (status != 0) callback?.Handle.Free();
            Check(status);
            // The engine ignores the case of ASCII letters alone.
            var key = (typeof(T), string.Concat(name.Select(sign => sign is >= 'A' and <= 'Z' ? char.ToLowerInvariant(sign) : sign)));
            if (callbacks.Remove(key, out var former)) former.Handle.Free();
            if (callback != null) callbacks[key] = callback;
        }

        private void ReleaseCallbacks()
        {
            foreach (var callback in callbacks.Values) callback.Handle.Free();
            callbacks.Clear();
        }

        internal override void Check(int status, NativeHandle other = null, NativeHandle another = null)
        {
            if ((Status)status == Status.HostFailed) Interlocked.Exchange(ref thrown, null)?.Throw();
            base.Check(status, other, another);
        }

        /// <summary>What a callback returns for an exception. A refusal is passed on if it may be, and all else stops the world.</summary>
        internal int Caught(Exception exception, bool mayRefuse = false)
        {
            if (mayRefuse && exception is ManipleException refused && Native.maniple_is_refusal((int)refused.Status))
                return (int)refused.Status;
            thrown = ExceptionDispatchInfo.Capture(exception);
            return Failed;
        }

        [MonoPInvokeCallback(typeof(Native.maniple_listen_listener_delegate))]
        private static int OnEvent(ManipleWorld* world, ManipleEvent* happened, void* user)
        {
            var callback = Callback.Of(user);
            try
            {
                ((Listener)callback.Function)(callback.World, *(Event*)happened);
                return 0;
            }
            catch (Exception exception)
            {
                return callback.World.Caught(exception, mayRefuse: true);
            }
        }

        [MonoPInvokeCallback(typeof(Native.maniple_register_policy_policy_delegate))]
        private static int OnPolicy(ManipleWorld* world, ManiplePolicyQuery* hit, void* user)
        {
            var callback = Callback.Of(user);
            try
            {
                return ((Policy)callback.Function)(callback.World, *(PolicyQuery*)hit) ? 1 : 0;
            }
            catch (Exception exception)
            {
                return callback.World.Caught(exception);
            }
        }

        [MonoPInvokeCallback(typeof(Native.maniple_register_stage_stage_delegate))]
        private static int OnStage(ManipleWorld* world, ManiplePolicyQuery* hit, float by, float* damage, void* user)
        {
            var callback = Callback.Of(user);
            try
            {
                *damage = ((StageFunction)callback.Function)(callback.World, *(PolicyQuery*)hit, *damage, by);
                return 0;
            }
            catch (Exception exception)
            {
                return callback.World.Caught(exception);
            }
        }

        [MonoPInvokeCallback(typeof(Native.maniple_set_receiver_receiver_delegate))]
        private static int OnReceived(ManipleWorld* world, ManipleReceivedEffect* effect, void* user)
        {
            var callback = Callback.Of(user);
            try
            {
                var accepted = ((Receiver)callback.Function)(callback.World, new ReceivedEffect { raw = *effect });
                return (int)(accepted ? Status.Ok : Status.ReceiverRejected);
            }
            catch (Exception exception)
            {
                return callback.World.Caught(exception, mayRefuse: true);
            }
        }
    }

    // What the running callback was called for.
    public unsafe partial class View
    {
        /// <summary>In a listener: the whole outcome of its hit or completed request.</summary>
        public Outcome CurrentOutcome()
        {
            Outcome result;
            Check(Native.maniple_current_outcome(Pointer, &result.raw, Size<Outcome>()));
            return result;
        }

        /// <summary>In a callback: the context behind its hit, kill, cast or effect.</summary>
        public Context CurrentContext()
        {
            Context result;
            Check(Native.maniple_current_context(Pointer, &result.raw, Size<Context>()));
            return result;
        }

        /// <summary>In a callback: that context's parameters.</summary>
        public ReadOnlySpan<Value> CurrentParams(ref Value[] buffer)
        {
            nuint count;
            int status;
            do
            {
                fixed (Value* items = buffer) status = Native.maniple_current_params(Pointer, (ManipleValue*)items, Capacity(buffer), &count);
            } while (Grew(status, ref buffer, count));
            return buffer.AsSpan(0, (int)count);
        }

        /// <summary>In a listener: what each stage did to its hit.</summary>
        public ReadOnlySpan<Stage> CurrentStages(ref Stage[] buffer)
        {
            nuint count;
            int status;
            do
            {
                fixed (Stage* items = buffer) status = Native.maniple_current_stages(Pointer, (ManipleStage*)items, Capacity(buffer), Size<Stage>(), &count);
            } while (Grew(status, ref buffer, count));
            return buffer.AsSpan(0, (int)count);
        }
    }
}
