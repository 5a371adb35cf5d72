using System;
using static Maniple.Interop;

namespace Maniple
{
    /// <summary>The checked contents of a definition file, for worlds, clients and patches.</summary>
    public sealed unsafe class Rules : NativeHandle
    {
        private Rules(ManipleRules* rules) : base(rules) { }

        internal ManipleRules* Pointer => (ManipleRules*)Address;

        /// <summary>Reads a TOML or JSON file.</summary>
        public static Rules FromFile(string path)
        {
            ManipleRules* rules;
            fixed (byte* name = Utf8(path)) ThrowIfFailed(Native.maniple_rules_from_file(name, &rules));
            return new Rules(rules);
        }

        /// <summary>Reads text, such as that of a Unity <c>TextAsset</c>. It is TOML unless <paramref name="json"/> is set.</summary>
        public static Rules FromText(string definitions, bool json = false)
        {
            ManipleRules* rules;
            fixed (byte* text = Utf8(definitions)) ThrowIfFailed(Native.maniple_rules_from_text(text, json, &rules));
            return new Rules(rules);
        }

        private protected override int Free(void* address)
        {
            Native.maniple_rules_free((ManipleRules*)address);
            return 0;
        }
    }

    /// <summary>What became of the names that new rules lack.</summary>
    public sealed unsafe class Migration : NativeHandle
    {
        public Migration() : base(Native.maniple_migration_new()) { }

        internal ManipleMigration* Pointer => (ManipleMigration*)Address;

        public Migration Rename(NameKind kind, string oldName, string newName)
        {
            fixed (byte* from = Utf8(oldName), to = Utf8(newName))
                Check(Native.maniple_migration_rename(Pointer, (uint)kind, from, to));
            return this;
        }

        /// <summary>Says that a name goes, with all that cannot run without it.</summary>
        public Migration Drop(NameKind kind, string name)
        {
            fixed (byte* text = Utf8(name)) Check(Native.maniple_migration_drop(Pointer, (uint)kind, text));
            return this;
        }

        /// <summary>Sets whether the living and their endless effects follow the new rules, as they do at first.</summary>
        public Migration SetFollowing(bool follows)
        {
            Check(Native.maniple_migration_set_following(Pointer, follows));
            return this;
        }

        private protected override int Free(void* address)
        {
            Native.maniple_migration_free((ManipleMigration*)address);
            return 0;
        }
    }
}
